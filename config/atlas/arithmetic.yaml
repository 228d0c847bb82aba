# Rest against mental arithmetic. EEG During Mental Arithmetic Tasks 1.0.0 (Zyma et al. 2019,
# PhysioNet, ODC-By 1.0). Without `path`, it is downloaded.
name: arithmetic
dataset:
  kind: eegmat
  path: data/eegmat
classifiers: [logistic, svm]
analyses: [verdict, nulls, drivers, artefacts]
permutations: 50
