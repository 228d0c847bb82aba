# Children with ADHD against controls (Motie Nasrabadi et al. 2020, IEEE DataPort,
# doi:10.21227/rzfh-zn36). The sheet lists the first 60 s of each child's recording, saved as EDF.
name: adhd
dataset:
  kind: recordings
  path: data/adhd/recordings.csv
classifiers: [logistic, svm]
analyses: [verdict, nulls, drivers, artefacts]
permutations: 50
