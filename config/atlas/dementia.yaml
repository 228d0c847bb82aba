# Alzheimer's disease, frontotemporal dementia and controls (Miltiadous et al. 2023, OpenNeuro
# ds004504, CC0). A row is a window of 15 s, with the log relative power of 5 bands on 19 channels.
name: dementia
dataset:
  kind: table
  path: data/tables/dementia.parquet
  label: group
  time: onset
  covariates: [age, sex]
  ignore: [mmse]
classifiers: [logistic, svm]
analyses: [verdict, nulls]
permutations: 50
refit_anyway: [svm]
