# The table of sleep-stages.yaml. Each person's own model learns their first night, and is tested
# on their second.
name: sleep-next-night
claim: next_session
dataset:
  kind: table
  path: data/tables/sleep.parquet
  label: stage
  session: night
  time: row
classifiers: [logistic]
analyses: [verdict]
repeats: 2   # of the score on new people, which sleep-stages.yaml gives in full
