# Does {{.Name}} beat dpa, alone or mixed with it? README.md has the command that runs this file.
kind: dpa
seed: 1
data: # simulated students; put your own log and scores here
  log: data/log.csv
  scores: data/scores.csv
finetune:
  cutoffs: 0 # predict only at the time of the test, which is quicker
# These stages are short, for a first look. For a result to rely on, take out `steps` and add `repeats: 3`.
compare:
  pretrain:
    dpa:
      - {objective: dpa, steps: 200}
    "{{.Name}}":
      - {objective: "{{.Name}}", steps: 200, options: {horizon: 20}}
    mix:
      - steps: 200
        mix:
          - {objective: dpa, weight: 1}
          - {objective: "{{.Name}}", weight: 1}
