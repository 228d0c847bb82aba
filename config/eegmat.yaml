# The study, on EEGMAT. Without dataset.path, its 175 MB are downloaded once to downloads/eegmat.
name: eegmat
seed: 42
dataset:
  kind: eegmat
  # path: /data/eegmat   # a local copy: the folder with the EDF files
filter: {low: 1, high: 40}
window: {seconds: 4, overlap: 0}
bands: {theta: [4, 8], alpha: [8, 13], beta: [13, 30], gamma: [30, 40]}
protocols:
  random_window: {splits: 10, test_size: 0.2}
  subject_held_out: {folds: 6}
classifiers: [logistic, svm, forest]
analyses: [balanced, identity, per_subject]
