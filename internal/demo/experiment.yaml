# The answers are model-written and model-labelled: see README.md.
kind: sciedbert
title: "Demo: model-written, model-labelled answers"
seed: 1
base: sentence-transformers/all-MiniLM-L6-v2
data:
  train: answers.csv
model:
  question_length: 12
pretrain:
  - objective: mlm
    corpus: [answers.csv, unscored.csv]
    epochs: 3
finetune:
  encoder: shared
  epochs: 10
split:
  folds: 4 # so that every answer is tested: 20 answers to a question are too few to judge it
  validation: 0.15
