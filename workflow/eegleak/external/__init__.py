"""The claim `external`: a model that was fitted on one cohort is tested on another.

`matching` gives that cohort the training cohort's names, and `overlap` finds who is in both.
`fit` predicts, `scores` and `falls` judge the predictions, and `on_arrays` does all of it in
memory. `gather` and `run` are the workflow's jobs. Nothing is learned from the external cohort.
"""
