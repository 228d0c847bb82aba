# Eyes open or closed, in 117 s of one person (Rösler 2013, UCI Machine Learning Repository). A row
# is one sample of 14 channels, which is how papers that report nearly perfect scores use it.
name: eye-state
claim: same_session
dataset:
  kind: table
  path: data/tables/eye_state.csv
  label: class
  time: row
models:
  neighbours: {estimator: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 3}}
classifiers: [neighbours, logistic]
