# Whether students said that a video confused them (Wang et al. 2013, Confused Student EEG
# Brainwave Data). A row holds a one-channel headset's band values. Everyone saw the same 10 videos.
name: confusion
dataset:
  kind: table
  path: data/tables/confused_students.csv
  subject: subject ID
  label: user-definedlabeln
  recording: VideoID
  stimulus: VideoID
  time: row
  ignore: [predefinedlabel]
classifiers: [logistic, boosting]
analyses: [verdict, nulls]
permutations: 50
refit_anyway: [boosting]
