package dpa_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/edscore-go/edscore/dpa"
)

func TestAPredictionDoesNotDependOnItsBatch(t *testing.T) {
	t.Parallel()
	data := students(45)
	for _, encoder := range []string{"performer", "transformer", "bilstm", "mlp"} {
		config := tiny()
		config.Model.Encoder = encoder
		config.Finetune.Blend = new(encoder == "performer")
		predictor, _ := open(t, train(t, data, config))
		together := predict(t, predictor, data.Histories...)
		if together[0].Value == together[1].Value {
			t.Fatalf("%s: two students have the same prediction", encoder)
		}
		var callers sync.WaitGroup
		for i, h := range data.Histories {
			callers.Go(func() {
				alone, err := predictor.Predict(t.Context(), []dpa.History{h})
				if err != nil || !same(alone, together[i:i+1]) {
					t.Errorf("%s: %+v alone, %+v in a batch (%v)", encoder, alone, together[i], err)
				}
			})
		}
		callers.Wait()
	}
}

func TestOddHistoriesGetAnAnswerAndANote(t *testing.T) {
	t.Parallel()
	data, config := students(45), tiny()
	config.Interval.Range = []float64{10, 990}
	predictor, _ := open(t, train(t, data, config))
	rows := data.Histories[slices.IndexFunc(data.Histories, func(h dpa.History) bool {
		return len(h.Interactions) == 60
	})].Interactions
	usual := predict(t, predictor, dpa.History{Student: "new", Interactions: rows[:40]})[0]
	if usual.Note != "" || usual.Interactions != 40 {
		t.Errorf("a usual history gave %+v", usual)
	}
	withOneMore := func(row dpa.Interaction) []dpa.Interaction { return append(slices.Clone(rows[:40]), row) }
	unseen := withOneMore(dpa.Interaction{Exercise: "new", Part: "new", Response: "z", Correct: new(0.5)})
	untimed := withOneMore(dpa.Interaction{Exercise: "q1"})
	bare := []dpa.Interaction{{Exercise: "q1", Response: "a", Part: "new"}}
	for note, h := range map[string]dpa.History{
		"no history":                   {},
		"latest 47 of 60":              {Interactions: rows},
		"shorter than any":             {Interactions: rows[:1]},
		"1 interactions are with exer": {Interactions: unseen},
		"1 interactions have no time":  {Interactions: untimed, TakenAt: rows[50].Time},
		"no known value of part, correctness, elapsed_time": {Interactions: bare},
	} {
		e := predict(t, predictor, h)[0]
		if !strings.Contains(e.Note, note) || !(10 <= e.Low && e.Low < e.Value && e.Value < e.High && e.High <= 990) {
			t.Errorf("%s: got %+v", note, e)
		}
		if len(h.Interactions) == 0 && e.High-e.Low <= usual.High-usual.Low {
			t.Errorf("an empty history has the narrower interval: %+v against %+v", e, usual)
		}
	}
}

func TestCancelledAndClosed(t *testing.T) {
	t.Parallel()
	data := students(30)
	predictor, _ := open(t, train(t, data, tiny()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := predictor.Predict(ctx, data.Histories); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	_ = predictor.Close()
	if _, err := predictor.Predict(t.Context(), data.Histories); err == nil {
		t.Error("a closed model predicted")
	}
}

func TestDamagedModelIsAnError(t *testing.T) {
	t.Parallel()
	_, dir := open(t, train(t, students(30), tiny()))
	read := func(name string) string {
		data, err := fs.ReadFile(os.DirFS(dir), name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	manifest := read("manifest.json")
	weights := read("weights.safetensors")
	if strings.Contains(manifest, `"s1"`) || strings.Contains(manifest, dir) {
		t.Error("the manifest holds a student's id or a path")
	}
	// Without its checksum, an edited manifest reaches the other checks.
	unsealed := strings.Replace(manifest, `"checksum"`, `"unused"`, 1)
	edit := func(old, with string) [2]string { return [2]string{strings.Replace(unsealed, old, with, 1), weights} }
	for want, files := range map[string][2]string{
		"":                        {manifest, weights},
		"cut short":               {manifest, weights[:len(weights)-4]},
		"checksum":                {manifest, weights[:len(weights)-4] + "\x01\x02\x03\x04"},
		"manifest.json is dama":   {manifest[:len(manifest)/2], weights},
		"doesn't match":           {strings.Replace(manifest, `"intercept": `, `"intercept": 1`, 1), weights},
		"formats up to 3":         edit(`"format": 3`, `"format": 4`),
		"wrong number of weights": edit(`"weights": [`, `"weights": [1,`),
		"not a dpa model":         edit(`"kind": "dpa"`, `"kind": "sciedbert"`),
		"past the limits":         edit(`"layers": 1`, `"layers": 1000000000`),
		"has shape":               edit(`"feed_forward": 16`, `"feed_forward": 16000000000`),
		"is missing":              edit(`"layers": 1`, `"layers": 2`),
		"impossible number":       edit(`"length": `, `"length": -`),
		"no encoder":              edit(`"performer"`, `"gru"`),
	} {
		predictor, err := dpa.OpenFS(fstest.MapFS{
			"manifest.json":       {Data: []byte(files[0])},
			"weights.safetensors": {Data: []byte(files[1])},
			"input.json":          {Data: []byte(read("input.json"))},
		})
		if err == nil {
			_ = predictor.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
