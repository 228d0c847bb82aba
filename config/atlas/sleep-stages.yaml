# Five sleep stages, in two nights of 10 people of Sleep-EDF (Kemp et al. 2000, PhysioNet). A row is
# an epoch of 30 s, with 18 features from the GitHub repository matteo-omizzolo/sleep-EDF.
name: sleep-stages
dataset:
  kind: table
  path: data/tables/sleep.parquet
  label: stage
  recording: night
  time: row
classifiers: [logistic, boosting]   # there are too many windows for the SVM
analyses: [verdict, nulls]
permutations: 50
