# The DPA paper's Table 4: which features should pre-training mask?
kind: dpa
seed: 1
preset: paper
data:
  log: data/log.csv
  scores: data/scores.csv
compare:
  pretrain:
    response: [{objective: dpa, options: {mask: [response]}}]
    response+elapsed_time: [{objective: dpa, options: {mask: [response, elapsed_time]}}]
    response+timeliness: [{objective: dpa, options: {mask: [response, timeliness]}}]
    response+exp_time: [{objective: dpa, options: {mask: [response, exp_time]}}]
    response+inactive_time: [{objective: dpa, options: {mask: [response, inactive_time]}}]
    correctness: [{objective: dpa, options: {mask: [correctness]}}]
    correctness+elapsed_time: [{objective: dpa, options: {mask: [correctness, elapsed_time]}}]
    correctness+timeliness: [{objective: dpa, options: {mask: [correctness, timeliness]}}]
    correctness+exp_time: [{objective: dpa, options: {mask: [correctness, exp_time]}}]
    correctness+inactive_time: [{objective: dpa, options: {mask: [correctness, inactive_time]}}]
    response+correctness: [{objective: dpa, options: {mask: [response, correctness]}}]
    response+correctness+elapsed_time: [{objective: dpa, options: {mask: [response, correctness, elapsed_time]}}]
    response+correctness+timeliness: [{objective: dpa, options: {mask: [response, correctness, timeliness]}}]
    response+correctness+exp_time: [{objective: dpa, options: {mask: [response, correctness, exp_time]}}]
    response+correctness+inactive_time: [{objective: dpa, options: {mask: [response, correctness, inactive_time]}}]
