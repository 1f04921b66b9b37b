# The DPA paper's Table 6: does pre-training help more as labels get scarce?
kind: dpa
seed: 1
preset: paper
data:
  log: data/log.csv
  scores: data/scores.csv
compare:
  pretrain:
    none: []
    am: [{objective: am, options: {tower: small}}] # the paper fine-tunes the generator
    dpa: [{objective: dpa}]
  finetune.labels: [1, 0.5, 0.25, 0.125]
