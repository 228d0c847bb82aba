# The whole audit on EEGMAT. The signal settings are the defaults, which are the study's.
name: eegmat-audit
dataset:
  kind: eegmat
  # path: /data/eegmat   # a local copy: the folder with the EDF files
classifiers: [logistic, svm, forest]
analyses:
  - balanced
  - identity
  - per_subject
  - verdict
  - ladder
  - nulls
  - drivers
  - artefacts
  - subgroups
  - cohort
  - identity_map
  - erasure
  - calibration
  - subject_curve
permutations: 200
