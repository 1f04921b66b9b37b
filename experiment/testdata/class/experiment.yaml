# A made-up class of 40 students, for the examples.
kind: dpa
data:
  log: log.csv
  scores: scores.csv
