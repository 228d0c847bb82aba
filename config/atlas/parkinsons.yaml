# Voices of people with Parkinson's disease against controls (Little et al. 2008, UCI Machine
# Learning Repository). This is no EEG: a row is one of a person's six or seven voice samples.
name: parkinsons
dataset:
  kind: table
  path: data/tables/parkinsons.csv
  subject: name
  subject_pattern: _(S\d+)_
  label: status
classifiers: [logistic, svm]
analyses: [verdict, nulls]
permutations: 50
