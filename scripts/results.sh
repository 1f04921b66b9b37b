#!/bin/sh
# Runs the experiments behind docs/results.md. Usage: results.sh EXPERIMENTS OUT [NAME...]
set -eu
experiments=$1 out=$2
shift 2
if [ $# -eq 0 ]; then
  set -- cloze credential oulad ednet scarcity table5 table7 mix simulated oulad-risk moodle statics assist09 \
    statics-network assist09-network asap-science scientsbank new-questions pyramid few-scores oulad-clicks pisa-climate
fi
edscore=${EDSCORE:-bin/edscore}
# As in the DPA paper, these studies predict a score only at the time of its test.
at_the_test=finetune.cutoffs=0
# They also measure the network alone, which by default is trained only on many scores.
with_network=finetune.epochs=40

for name; do
  echo "== $name"
  case $name in
  table5)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --set $at_the_test --set $with_network \
      --set 'compare={pretrain: {none: [], ae: [ae], am: [am], dpa: [dpa]}}' \
      --set 'compare.model.encoder=[mlp, bilstm, transformer, performer]'
    ;;
  scarcity)
    "$edscore" run "$experiments/$name.yaml" --out "$out/$name" --set $at_the_test --set $with_network
    ;;
  table7)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --set $at_the_test --set $with_network \
      --set 'compare={pretrain: {am: [am], ram: [ram], dpa60: [dpa60], aam: [aam], dpa: [dpa]}}'
    ;;
  mix)
    go build -o "$out/crops" ./examples/plugins/crops
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --plugin "$out/crops" --set repeats=3 \
      --set $at_the_test --set $with_network --set 'compare={pretrain: {dpa: [dpa], mix: [{mix: [dpa, crops]}]}}'
    ;;
  simulated)
    [ -e "$out/students" ] || "$edscore" simulate --students 6500 --scores 200 --out "$out/students"
    "$edscore" run "$out/students/experiment.yaml" --out "$out/$name" --set $at_the_test --set $with_network \
      --set 'compare={pretrain: {none: [], dpa: [dpa]}}'
    ;;
  few-scores)
    for count in 20 50 100; do
      "$edscore" run "$experiments/$name.yaml" --out "$out/$name-$count" \
        --set data.train="../data/answers/asap-science/first-$count.csv"
    done
    ;;
  oulad-clicks | pisa-climate)
    for scores in few-1 few-2 few-3 students; do
      "$edscore" run "$experiments/$name.yaml" --out "$out/$name-$scores" \
        --set data.scores="../data/logs/$name/$scores.csv.gz"
    done
    ;;
  *-network)
    "$edscore" run "$experiments/${name%-network}.yaml" --out "$out/$name" --set finetune.blend=false \
      --set 'compare={pretrain: {none: [], am: [am], dpa: [dpa]}}'
    ;;
  *)
    "$edscore" run "$experiments/$name.yaml" --out "$out/$name"
    ;;
  esac
done
