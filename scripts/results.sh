#!/bin/sh
# Runs the experiments behind docs/results.md. Usage: results.sh EXPERIMENTS OUT [NAME...]
set -eu
experiments=$1 out=$2
shift 2
if [ $# -eq 0 ]; then
  set -- cloze credential oulad ednet scarcity table5 table7 mix simulated oulad-risk moodle statics assist09 \
    statics-network assist09-network asap-science scientsbank new-questions few-labels pyramid
fi
edscore=${EDSCORE:-bin/edscore}
# As in the DPA paper, these studies predict a score only at the time of its test.
at_the_test=finetune.cutoffs=0

for name; do
  echo "== $name"
  case $name in
  table5)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --set $at_the_test \
      --set 'compare={pretrain: {none: [], ae: [ae], am: [am], dpa: [dpa]}}' \
      --set 'compare.model.encoder=[mlp, bilstm, transformer, performer]'
    ;;
  scarcity)
    "$edscore" run "$experiments/$name.yaml" --out "$out/$name" --set $at_the_test
    ;;
  table7)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --set $at_the_test \
      --set 'compare={pretrain: {am: [am], ram: [ram], dpa60: [dpa60], aam: [aam], dpa: [dpa]}}'
    ;;
  mix)
    go build -o "$out/crops" ./examples/plugins/crops
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --plugin "$out/crops" --set repeats=3 \
      --set $at_the_test --set 'compare={pretrain: {dpa: [dpa], mix: [{mix: [dpa, crops]}]}}'
    ;;
  simulated)
    [ -e "$out/students" ] || "$edscore" simulate --students 6500 --scores 200 --out "$out/students"
    "$edscore" run "$out/students/experiment.yaml" --out "$out/$name" --set $at_the_test \
      --set 'compare={pretrain: {none: [], dpa: [dpa]}}'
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
