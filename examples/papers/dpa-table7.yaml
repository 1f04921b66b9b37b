# The DPA paper's Table 7: where does the gain over assessment modelling come from?
kind: dpa
seed: 1
preset: paper
data:
  log: data/log.csv
  scores: data/scores.csv
compare:
  pretrain:
    am: [{objective: am, options: {tower: small}}] # the paper fine-tunes the generator
    ram: [{objective: ram}]
    dpa60: [{objective: dpa60}]
    aam: [{objective: aam}]
    dpa: [{objective: dpa}]
