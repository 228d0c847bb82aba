# After sleep against after sleep deprivation (OpenNeuro ds004902, CC0). A row is a window's 200
# values from the frozen foundation model LaBraM, taken from the GitHub repository
# Jimmy110101013/fmscope (MIT).
name: sleep-deprivation
dataset:
  kind: table
  path: data/tables/sleep_deprivation.parquet
  label: condition
  recording: recording
  time: row
classifiers: [logistic, svm]
analyses: [verdict, nulls]
permutations: 50
refit_anyway: [svm]
