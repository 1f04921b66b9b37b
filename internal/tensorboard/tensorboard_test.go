package tensorboard

import (
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/training"
)

var logged = time.UnixMilli(1700000000500)

// The bytes are those that TensorBoard 2.21's RecordWriter wrote for the same event.
func TestARecordIsTensorBoardsOwn(t *testing.T) {
	const want = "1b000000000000001a0d9e130900002040fc54d94110ac022a0d0a0b0a046c6f7373150000803ec5f6859b"
	got := hex.EncodeToString(record(scalarsEvent(logged, 300, []scalar{{"loss", 0.25}})))
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func point(stage string, step int, loss float64) training.Progress {
	return training.Progress{
		Stage:   stage,
		Step:    step,
		Point:   &training.Point{Step: step, Loss: loss},
		Metrics: &training.Metrics{LearningRate: 0.125, GradientNorm: 3, Time: logged, Seconds: 1.5},
	}
}

// write leaves its Writer open, as it is while a run trains.
func write(t *testing.T, dir string, reports ...training.Progress) {
	t.Helper()
	w := NewWriter(dir)
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	for _, p := range reports {
		if err := w.Write(p); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTensorBoardReadsTheCurves(t *testing.T) {
	python := os.Getenv("EDSCORE_TENSORBOARD")
	if python == "" {
		t.Skip("set EDSCORE_TENSORBOARD to a Python that has testdata/requirements.txt installed, as .ci/run does")
	}
	withHeads := point("pretrain", 200, 0.5)
	withHeads.Metrics.Heads = []training.HeadMetrics{
		{Name: "dpa/original", Loss: 0.25, Weight: 1, Accuracy: new(0.75)},
		{Name: "durée", Loss: 2, Weight: 0.125},
	}
	validated := point("finetune", 7, 4)
	validated.Point.Validation = new(8.5)

	// The first run is cut off after a point that its checkpoint lacks, and the second starts its curve again.
	dir := t.TempDir()
	write(t, dir, point("pretrain", 100, 1), point("pretrain", 300, 9))
	write(t, dir, point("pretrain", 100, 1), training.Progress{Stage: "pretrain", Step: 101}, withHeads, validated)

	var stderr strings.Builder
	reader := exec.CommandContext(t.Context(), python, "-X", "utf8", "testdata/read_events.py", dir)
	reader.Stderr = &stderr
	got, err := reader.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	const want = `finetune train/gradient_norm 7 3.0 1700000000.5
finetune train/learning_rate 7 0.125 1700000000.5
finetune train/loss 7 4.0 1700000000.5
finetune train/seconds 7 1.5 1700000000.5
finetune validation/error 7 8.5 1700000000.5
pretrain accuracy/dpa/original 200 0.75 1700000000.5
pretrain loss/dpa/original 200 0.25 1700000000.5
pretrain loss/durée 200 2.0 1700000000.5
pretrain train/gradient_norm 100 3.0 1700000000.5
pretrain train/gradient_norm 200 3.0 1700000000.5
pretrain train/learning_rate 100 0.125 1700000000.5
pretrain train/learning_rate 200 0.125 1700000000.5
pretrain train/loss 100 1.0 1700000000.5
pretrain train/loss 200 0.5 1700000000.5
pretrain train/seconds 100 1.5 1700000000.5
pretrain train/seconds 200 1.5 1700000000.5
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAStageHasOneFileInsideTheFolderWhateverItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "events")
	withoutMetrics := training.Progress{Stage: "../up", Point: &training.Point{Step: 1, Loss: 2}}
	write(t, dir, withoutMetrics)
	write(t, dir, withoutMetrics, training.Progress{Stage: "no points"})
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil || len(files) != 1 || !strings.Contains(files[0], "tfevents") {
		t.Errorf("got %v, %v", files, err)
	}
}
