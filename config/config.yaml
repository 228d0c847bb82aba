# The default run: a simulated cohort, so it needs no data. README.md here lists every key.
name: simulated
dataset:
  kind: simulated
classifiers: [logistic, svm]
