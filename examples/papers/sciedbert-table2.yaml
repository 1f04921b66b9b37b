# The SciEdBERT paper's Table 2: two bases, pre-trained on formal prose or on students' answers.
kind: sciedbert
seed: 1
preset: paper
data:
  train: data/scored.csv
compare:
  base:
    bert: google-bert/bert-base-uncased
    scibert: allenai/scibert_scivocab_uncased
  pretrain:
    none: []
    prose: [{objective: mlm, corpus: data/prose}]
    answers: [{objective: mlm, corpus: data/scored.csv}]
