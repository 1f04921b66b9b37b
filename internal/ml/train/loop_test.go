package train

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/training"
)

// toy trains a small Performer with everything on that a checkpoint must carry.
type toy struct {
	dir      string
	interval time.Duration
	// precision is fp32 if it is empty.
	precision string
	// stopAt cancels the run after that step, and poisonAt makes that step's loss NaN.
	stopAt, poisonAt int
	log              bytes.Buffer
	curve            []training.Point
	// metrics has those of each point, without their times, which are in seconds.
	metrics []training.Metrics
	seconds []float64
	// taken counts the steps that were not replayed.
	taken int
}

func (y *toy) watch(p training.Progress) {
	if !p.Replayed && !p.Done {
		y.taken++
	}
	if p.Point == nil {
		return
	}
	y.curve = append(y.curve, *p.Point)
	y.seconds = append(y.seconds, p.Metrics.Seconds)
	p.Metrics.Seconds = 0
	p.Metrics.Time = time.Time{}
	y.metrics = append(y.metrics, *p.Metrics)
}

func (y *toy) run() (weights nn.Arrays, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	y.curve, y.metrics, y.seconds = nil, nil, nil
	y.log.Reset()
	options := training.Options{
		Device:     training.DeviceCPU,
		Precision:  cmp.Or(y.precision, training.PrecisionFP32),
		Dir:        y.dir,
		Checkpoint: training.Checkpoint{Every: 10, Interval: y.interval},
		Logger:     slog.New(slog.NewTextHandler(&y.log, nil)),
		Progress: func(p training.Progress) {
			y.watch(p)
			if p.Step == y.stopAt && !p.Replayed {
				cancel()
			}
		},
	}
	err = With(options, func(s *Session) error {
		params := NewParams(s.Device, 1)
		defer params.Close()
		weights, err = s.Run(ctx, y.job(params))
		return err
	})
	return weights, err
}

// uniform returns n random numbers from 0 up to 1.
func uniform(from, n int) []float32 {
	rng, values := seed.Rand(1, from), make([]float32, n)
	for i := range values {
		values[i] = rng.Float32()
	}
	return values
}

func (y *toy) job(params Params) Job {
	tower := nn.NewTower(params.Root(), nn.TowerSpec{
		Encoder:        nn.EncoderPerformer,
		Embedding:      4,
		Layers:         1,
		Hidden:         4,
		Heads:          1,
		HeadWidth:      4,
		FeedForward:    8,
		RandomFeatures: 4,
		Dropout:        0.2,
	})
	loss := func(pass *nn.Pass, step int) ml.Tensor {
		x := pass.Floats(uniform(step, 9*4), 9, 4)
		states, _ := tower(pass, x, pass.Pack([]int64{0, 4, 9}))
		return SquaredError(states(), x).Sum()
	}
	validate := func() (value float64, err error) {
		err = params.Do(
			context.Background(),
			func(b ml.Backend) { value = float64(loss(nn.Predicting(b), 1000).Values()[0]) },
		)
		return value, err
	}
	prepare := func(_ context.Context, step, _ int) (Work, error) {
		part := func(pass *nn.Pass) []Loss {
			value := loss(pass, step)
			if step+1 == y.poisonAt {
				value = value.Scale(math.NaN())
			}
			return []Loss{{Value: value}}
		}
		return Work{Parts: []Part{part}}, nil
	}
	adam := ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9, Clip: 1}
	return Job{
		Name:      "toy",
		Key:       "key",
		Params:    params,
		Seed:      3,
		Steps:     45,
		Heads:     soleHead,
		Redraw:    12,
		Optimizer: Optimizer{Adam: adam, Rate: Noam(0.02, 5), Average: 0.8},
		Stopping:  &Stopping{Every: 4, Patience: 9, Error: validate},
		Prepare:   prepare,
	}
}

// finish runs to the end, and holds the outcome to that of a run left alone.
func (y *toy) finish(t *testing.T, wantLog string) {
	t.Helper()
	alone := &toy{}
	want, err := alone.run()
	if err != nil {
		t.Fatal(err)
	}
	y.stopAt, y.poisonAt = 0, 0
	got, err := y.run()
	if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(y.curve, alone.curve) {
		t.Errorf("the weights or the curve differ from those of a run left alone (error: %v)", err)
	}
	if !reflect.DeepEqual(y.metrics, alone.metrics) {
		t.Errorf("the metrics are\n%+v\nand those of a run left alone\n%+v", y.metrics, alone.metrics)
	}
	if !slices.IsSorted(y.seconds) || slices.Max(y.seconds) == 0 {
		t.Errorf("the clock doesn't run on: %v", y.seconds)
	}
	if !strings.Contains(y.log.String(), wantLog) {
		t.Errorf("the log lacks %q:\n%s", wantLog, &y.log)
	}
}

func (y *toy) checkpoints() []string {
	names, _ := filepath.Glob(filepath.Join(y.dir, "key", "*.safetensors"))
	return names
}

func TestInterruptedRunsEndTheSame(t *testing.T) {
	y := &toy{dir: t.TempDir()}
	for _, step := range []int{1, 12, 13, 30, 37} {
		y.stopAt = step
		if _, err := y.run(); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopping at %d: %v", y.stopAt, err)
		}
	}
	y.finish(t, "resuming toy at step 37")
	y.poisonAt = 45 // a finished job takes no step
	if _, err := y.run(); err != nil || len(y.checkpoints()) != 1 {
		t.Errorf("running again: %v, with files %v", err, y.checkpoints())
	}
}

func TestSessionsThatShareAFolderTrainAJobOnce(t *testing.T) {
	dir := t.TempDir()
	toys := []*toy{{dir: dir}, {dir: dir}, {dir: dir}}
	weights := make([]nn.Arrays, len(toys))
	var sessions errgroup.Group
	for i, y := range toys {
		sessions.Go(func() (err error) {
			weights[i], err = y.run()
			return err
		})
	}
	if err := sessions.Wait(); err != nil {
		t.Fatal(err)
	}
	steps := 0
	for i, y := range toys {
		steps += y.taken
		if !reflect.DeepEqual(weights[i], weights[0]) || !reflect.DeepEqual(y.curve, toys[0].curve) {
			t.Errorf("session %d has other weights or another curve than the first", i)
		}
	}
	if steps != 45 {
		t.Errorf("they took %d steps in all, want 45", steps)
	}
}

func TestDivergenceLeavesTheLastGoodCheckpoint(t *testing.T) {
	resumptions := map[time.Duration]string{time.Hour: "at step 20", time.Nanosecond: "at step 26"}
	for interval, resumed := range resumptions {
		y := &toy{dir: t.TempDir(), poisonAt: 27, interval: interval}
		if _, err := y.run(); err == nil || !strings.Contains(err.Error(), "step 27: training diverged") {
			t.Fatalf("got %v", err)
		}
		y.finish(t, resumed)
	}
}

func TestDamagedCheckpointIsPassedOver(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut": func(b []byte) []byte { return b[:len(b)/2] },
		"flipped": func(b []byte) []byte {
			b[len(b)-9] ^= 1
			return b
		},
	} {
		t.Run(name, func(t *testing.T) {
			y := &toy{dir: t.TempDir(), stopAt: 25}
			_, _ = y.run()
			latest := slices.Max(y.checkpoints())
			data, err := os.ReadFile(latest)
			if err := errors.Join(err, os.WriteFile(latest, damage(data), 0o600)); err != nil {
				t.Fatal(err)
			}
			y.finish(t, "resuming toy at step 20")
			if !strings.Contains(y.log.String(), "is damaged") {
				t.Errorf("no warning in:\n%s", &y.log)
			}
		})
	}
}

func TestFullDiskLeavesTheLastGoodCheckpoint(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full")
	}
	y := &toy{dir: t.TempDir(), stopAt: 15}
	_, _ = y.run()
	if err := os.Symlink("/dev/full", filepath.Join(y.dir, "key", partialName)); err != nil {
		t.Fatal(err)
	}
	y.stopAt = 0
	if _, err := y.run(); err == nil || !strings.Contains(err.Error(), "no space left") {
		t.Fatalf("got %v", err)
	}
	y.finish(t, "resuming toy at step 15")
}

func TestOrderCoversEveryExampleOnceAPass(t *testing.T) {
	order := schedule.NewOrder(23, 5, 1)
	var passes [2][]int
	for step := range order.Steps(2) {
		passes[step/5] = append(passes[step/5], order.Batch(step)...)
	}
	if slices.Equal(passes[0], passes[1]) {
		t.Error("two passes had the same order")
	}
	for _, pass := range passes {
		slices.Sort(pass)
		if len(slices.Compact(pass)) != 23 {
			t.Errorf("a pass was %v", pass)
		}
	}
}
