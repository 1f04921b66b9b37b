# The answers are model-written and model-labelled: see README.md.
kind: sciedbert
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
  test: 0.25
  validation: 0.15
