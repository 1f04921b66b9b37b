#!/bin/sh
# Runs the experiments behind docs/results.md. Usage: results.sh EXPERIMENTS OUT [NAME...]
set -eu
experiments=$1 out=$2
shift 2
if [ $# -eq 0 ]; then
  set -- cloze credential oulad ednet scarcity table5 table7 mix simulated oulad-risk moodle statics assist09 \
    asap-science scientsbank new-questions few-labels pyramid
fi
edscore=${EDSCORE:-bin/edscore}

for name; do
  echo "== $name"
  case $name in
  table5)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" \
      --set 'compare={pretrain: {none: [], ae: [ae], am: [am], dpa: [dpa]}}' \
      --set 'compare.model.encoder=[mlp, bilstm, transformer, performer]'
    ;;
  table7)
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" \
      --set 'compare={pretrain: {am: [am], ram: [ram], dpa60: [dpa60], aam: [aam], dpa: [dpa]}}'
    ;;
  mix)
    go build -o "$out/crops" ./examples/plugins/crops
    "$edscore" run "$experiments/cloze.yaml" --out "$out/$name" --plugin "$out/crops" --set repeats=3 \
      --set finetune.cutoffs=0 --set 'compare={pretrain: {dpa: [dpa], mix: [{mix: [dpa, crops]}]}}'
    ;;
  simulated)
    [ -e "$out/students" ] || "$edscore" simulate --students 6500 --scores 200 --out "$out/students"
    "$edscore" run "$out/students/experiment.yaml" --out "$out/$name" --set 'compare={pretrain: {none: [], dpa: [dpa]}}'
    ;;
  *)
    "$edscore" run "$experiments/$name.yaml" --out "$out/$name"
    ;;
  esac
done
