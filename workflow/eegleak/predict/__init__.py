"""Predictions outside a run.

`folder` writes a run's `models/`, with a `card` for each model and the `recipe` for their input.
`apply` uses that folder on `recordings` and `tables`. `check` scores a table of predictions from
anywhere, whose `columns` and `answers` it first has to make out.
"""
