# The SciEdBERT paper's Table 1: BERT, with and without pre-training on students' answers.
kind: sciedbert
seed: 1
preset: paper
data:
  train: data/scored.csv
compare:
  pretrain:
    none: []
    answers: [{objective: mlm, corpus: [data/scored.csv, data/unscored.csv]}]
