# The DPA paper's Table 5: each kind of pre-training with each encoder.
kind: dpa
seed: 1
preset: paper
data:
  log: data/log.csv
  scores: data/scores.csv
compare:
  pretrain:
    none: []
    ae: [{objective: ae}]
    am: [{objective: am, options: {tower: small}}] # the paper fine-tunes the generator
    dpa: [{objective: dpa}]
  model.encoder: [mlp, bilstm, transformer, performer]
