# Which pre-training helps? Every arm is tested on the same answers, and a stage that arms share is trained once.
# The data here is the demo's, which is model-written and model-labelled. Put your own in its place.
kind: sciedbert
seed: 1
base: sentence-transformers/all-MiniLM-L6-v2
data:
  train: ../../internal/demo/answers.csv
finetune:
  encoder: shared
compare:
  pretrain:
    none: []
    mlm:
      - &answers
        objective: mlm
        epochs: 3
        corpus: [../../internal/demo/answers.csv, ../../internal/demo/unscored.csv]
    mlm-then-rtd:
      - *answers
      - {objective: rtd, epochs: 3} # the corpus is data.train unless it is given
