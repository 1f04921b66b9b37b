# Predict each student's next answer in EdNet, whose log has the time of each.
kind: dpa
seed: 1
data:
  format: ednet
  log: ../data/logs/ednet/KT1.tar.gz
  exercises: ../data/logs/ednet/questions.csv.gz
