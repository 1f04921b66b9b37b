# Does pre-training help a network, as in the DPA paper's Table 5? As there, a score is predicted only at its test.
kind: dpa
seed: 1
data:
  log: ../data/logs/cloze/log.csv.gz
  scores: ../data/logs/cloze/scores.csv
  columns:
    elapsed_time: {column: elapsed_ms, unit: ms}
    exp_time: {column: explanation_ms, unit: ms}
finetune:
  cutoffs: 0
  epochs: 40 # by default, so few scores train no network
compare:
  pretrain:
    none: []
    ae: [ae]
    am: [am]
    dpa: [dpa]
