# Score written answers, after pre-training on the students' own writing.
# The data here is the demo's, which is model-written and model-labelled. Put your own in its place.
kind: sciedbert
seed: 1
base: sentence-transformers/all-MiniLM-L6-v2 # a Hugging Face name or a folder
data:
  train: ../../internal/demo/answers.csv # id, item, question, text, score
  # test: test.csv                       # without it, a fifth of train is held out
  # columns: {text: EssayText, second_score: Rater2, group: Language}
pretrain:
  - objective: mlm
    epochs: 3
    corpus: [../../internal/demo/answers.csv, ../../internal/demo/unscored.csv]
finetune:
  encoder: shared # one encoder for all items; with so few items, the default is one for each
review:
  agreement: 0.9 # send answers to a person until the rest agree this often
