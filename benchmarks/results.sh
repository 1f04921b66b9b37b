#!/bin/sh
# Measures the figures of docs/results.md. Usage: results.sh DATA OUT [NAME...]
# A run that has finished is not repeated. The name `peers` needs PYTHON.
set -eu
mkdir -p "$2"
data=$(cd "$1" && pwd) out=$(cd "$2" && pwd)
shift 2
if [ $# -eq 0 ]; then
  set -- few-scores asap-frozen asap-science scientsbank new-questions marking meaning distress monitor \
    oulad-clicks pisa-climate oulad-risk cloze credential oulad ednet moodle objectives \
    statics assist09 ednet-next diagnostic
fi
cd "$(dirname "$0")/.."
edscore=${EDSCORE:-bin/edscore}
asap=$data/answers/asap-science

# The experiments look for the data beside their own folder.
cp -R benchmarks/experiments "$out"
ln -sfn "$data" "$out/data"

# run EXPERIMENT FOLDER [FLAG...]
run() {
  experiment=$out/experiments/$1.yaml folder=$out/$2
  shift 2
  "$edscore" run "$experiment" --out "$folder" "$@"
}

# need NAME trains that model, unless it is there.
need() { [ -e "$out/$1/model" ] || benchmarks/results.sh "$data" "$out" "$1"; }

peer() {
  script=$1
  shift
  echo "-- $script"
  "$PYTHON" "benchmarks/peers/$script.py" "$@"
}

for name; do
  echo "== $name"
  case $name in
  few-scores)
    for count in 20 50 100; do
      run "$name" "$name-$count" --set data.train="../data/answers/asap-science/first-$count.csv"
    done
    ;;
  asap-frozen) run asap-science "$name" --set finetune.encoder=frozen --set 'pretrain=[]' ;;
  marking) EDSCORE_ANSWERS=$data/answers go test ./sciedbert/teach -run '^$' -bench . -cpu 1 -timeout 1h ;;
  meaning)
    need scientsbank
    need asap-frozen
    python3 benchmarks/probes/meaning.py "$edscore" "$out/scientsbank/model" "$data/answers/scientsbank/test.csv"
    python3 benchmarks/probes/meaning.py "$edscore" "$out/asap-frozen/model" "$asap/test.csv"
    ;;
  distress)
    need asap-frozen
    "$edscore" score --model "$out/asap-frozen/model" --details --keep kind benchmarks/probes/distress.csv |
      grep distress | tr -d '\r' | awk -F, '{ print $NF }' | sort | uniq -c
    "$edscore" score --model "$out/asap-frozen/model" --details "$asap/test.csv" |
      awk '/distress/ { flagged++ } END { print flagged + 0, "of the test answers" }'
    ;;
  monitor)
    need asap-frozen
    go test ./internal/monitor -run '^$' -bench Alarms -benchtime 200x \
      -model "$out/asap-frozen/model" -answers "$asap/unscored.csv"
    ;;
  oulad-clicks | pisa-climate)
    for scores in few-1 few-2 few-3 students; do
      run "$name" "$name-$scores" --set data.scores="../data/logs/$name/$scores.csv.gz"
    done
    ;;
  ednet-next)
    run "$name" "$name"
    run "$name" "$name-timeless" --set 'data.columns.time=""'
    ;;
  diagnostic) go run ./benchmarks/diagnostic "$data/logs/credential" ;;
  peers)
    peer ideas "$asap/train.csv" "$asap/test.csv" 20,50,100
    peer class_set marks "$data/answers/scientsbank/train.csv"
    peer class_set groups "$data/answers/quill/test.csv.gz"
    peer forecast "$data/logs/oulad-clicks"
    peer at_risk "$data/logs/oulad-risk"
    peer log_baselines "$data/logs/cloze" "$data/logs/credential" "$data/logs/oulad" "$data/logs/ednet"
    peer next_answer "$data/logs/statics"
    peer next_answer "$data/logs/assist09"
    ;;
  *) run "$name" "$name" ;;
  esac
done
