package dpa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// Table4 lists the sets of features that the paper masks.
func Table4() (masks [][]string) {
	for _, first := range [][]string{{"response"}, {"correctness"}, {"response", "correctness"}} {
		masks = append(masks, first)
		for _, second := range []string{"elapsed_time", "timeliness", "exp_time", "inactive_time"} {
			masks = append(masks, append(slices.Clone(first), second))
		}
	}
	return masks
}

var noon = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

func secs(n int) *time.Duration { return new(time.Duration(n) * time.Second) }

// redraw gives an interaction new values for whatever lies behind the named features.
func redraw(rng *rand.Rand, row *Interaction, features ...string) {
	for _, name := range features {
		switch name {
		case "response", "correctness":
			option := rng.IntN(4)
			row.Response = "abcd"[option : option+1]
			row.Correct = new([]float64{1, 0, 0.5, 0}[option])
		case "elapsed_time", "timeliness":
			row.Elapsed = secs(rng.IntN(100))
		case "exp_time":
			row.Explanation = secs(rng.IntN(100))
		case "inactive_time":
			row.Inactive = secs(rng.IntN(1000))
		}
	}
}

// fitCodebook fits one to so many students with the same past.
func fitCodebook(p logs.Past, students int, paper bool) *logs.Codebook {
	return statsOf(slices.Repeat([]logs.Past{p}, students), students*len(p)).fit(paper)
}

// statsOf surveys a student for each past, as part of a log of so many interactions.
func statsOf(pasts []logs.Past, interactions int) *logStats {
	c := &corpus{}
	histories := make([]History, len(pasts))
	for i, p := range pasts {
		histories[i].Student = fmt.Sprint(i)
		for _, row := range p {
			histories[i].Interactions = append(histories[i].Interactions, *row)
		}
		c.entries = append(c.entries, entry{student: i, length: len(p)})
	}
	var err error
	if c.log, err = pack(histories); err != nil {
		panic(err)
	}
	s := newLogStats(c.log, interactions)
	for i := range pasts {
		s.add(c, i)
	}
	return s
}

func TestAMaskedValueIsInNoInput(t *testing.T) {
	t.Parallel()
	for _, paper := range []bool{true, false} {
		for _, mask := range Table4() {
			rng := rand.New(rand.NewPCG(1, 2))
			rows := make([]Interaction, 80)
			for i := range rows { // on a fixed timetable, idle time tells how long the work took
				rows[i] = Interaction{
					Time:     noon.Add(time.Duration(i) * 5 * time.Minute),
					Exercise: fmt.Sprint(i % 7),
					Part:     "p",
				}
				redraw(rng, &rows[i], append([]string{"response", "elapsed_time", "exp_time"}, mask...)...)
			}
			p, _ := logs.Before(rows, time.Time{})
			c := fitCodebook(p, minStudents, paper)
			for _, objective := range []pretrain.Objective{pretrain.DPA{Mask: mask}, pretrain.AM{Mask: mask}} {
				first, hidden := modelInput(t, c, p, objective)
				for _, at := range hidden {
					redraw(rng, &rows[at], mask...)
				}
				if second, _ := modelInput(t, c, p, objective); len(hidden) < 30 || !reflect.DeepEqual(first, second) {
					t.Errorf("%#v: the input changed with the %d hidden values", objective, len(hidden))
				}
				for i := range rows {
					redraw(rng, &rows[i], mask...)
				}
				if third, _ := modelInput(t, c, p, objective); reflect.DeepEqual(first, third) {
					t.Errorf("%#v: the input doesn't change with the visible values either", objective)
				}
			}
		}
	}
}

// modelInput returns every number that reaches the device, and the positions that are predicted.
func modelInput(
	t *testing.T, c *logs.Codebook, p logs.Past, objective pretrain.Objective,
) (input [][]float32, hidden []int32) {
	t.Helper()
	schema := c.Schema(128)
	batch := pretrain.Batch{Seeds: []uint64{5}, Steps: 1}
	c.Encode(&batch.Sequences, p, 127)
	plan, err := objective.Plan(t.Context(), schema)
	if err != nil {
		t.Fatal(err)
	}
	task, err := objective.Prepare(t.Context(), schema, batch)
	if err != nil {
		t.Fatal(err)
	}
	hidden = task.Targets[0].At
	if task.Fill != nil {
		hidden = task.Fill.At
	}
	mltest.Do(t, native.New(kernel.Best(), ml.Options{}), func(b ml.Backend) {
		for _, feature := range (nn.Framing{Schema: schema, Inputs: plan.Inputs}).Frame(b, task.Sequences).Features {
			if feature != nil {
				input = append(input, feature.Values())
			}
		}
	})
	return input, hidden
}

func TestFeaturesAreDerivedAndUnknownIsNotZero(t *testing.T) {
	t.Parallel()
	p, _ := logs.Before([]Interaction{
		{Time: noon.Add(time.Hour), Exercise: "7", Correct: new(0.0), Elapsed: secs(900), TimeLimit: secs(60)},
		{
			Time:        noon,
			Exercise:    "007",
			Correct:     new(0.72),
			Elapsed:     secs(30),
			Explanation: secs(150),
			TimeLimit:   secs(30),
		},
		{Time: noon.Add(time.Hour), Exercise: "7"},
	}, time.Time{})
	c := fitCodebook(p, 1, true)
	var seqs pretrain.Sequences
	c.Encode(&seqs, p, 10)
	const known, unknown = pretrain.Present, pretrain.Unknown
	states := func(all ...pretrain.State) []pretrain.State { return all }
	exercise := pretrain.Column{IDs: []int32{0, 1, 1}, States: states(known, known, known)}
	correctness := pretrain.Column{IDs: []int32{7, 0, 0}, States: states(known, known, unknown)}
	elapsed := pretrain.Column{Values: []float32{0.1, 1, 0}, States: states(known, known, unknown)} // The cap is 300 s.
	timeliness := pretrain.Column{IDs: []int32{1, 0, 0}, States: states(known, known, unknown)}
	explanation := pretrain.Column{Values: []float32{0.5, 0, 0}, States: states(known, unknown, unknown)}
	inactive := pretrain.Column{Values: []float32{0, (3600 - 180) / 86400.0, 0}, States: states(unknown, known, known)}
	want := []pretrain.Column{exercise, correctness, elapsed, timeliness, explanation, inactive}
	if !reflect.DeepEqual(seqs.Columns, want) {
		t.Errorf("got  %v\nwant %v", seqs.Columns, want)
	}
}

func TestRaschRecoversDifficulties(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	truth := make([]float64, 40)
	var pasts []logs.Past
	for student := range 3000 {
		ability := rng.NormFloat64()
		p := logs.Past(nil)
		for i := range truth {
			truth[i] = float64(i-20) / 10
			p = append(p, &Interaction{
				Exercise: fmt.Sprint(i),
				Correct:  new(math.Ceil(1/(1+math.Exp(truth[i]-ability)) - rng.Float64())),
			})
		}
		if student%2 == 1 {
			p = append(p, &Interaction{Exercise: "unsampled", Correct: new(0.0)})
		}
		pasts = append(pasts, p)
	}
	c := statsOf(pasts, sampleSize).fit(false) // so large that every second student is in the sample
	if _, known := c.Features[0].Values["unsampled"]; !known || c.Exercises["unsampled"].Difficulty != 0 {
		t.Error("an exercise outside the sample must be known, and average")
	}
	for i, want := range truth {
		if got := c.Exercises[fmt.Sprint(i)].Difficulty; math.Abs(got-want) > 0.25 {
			t.Errorf("exercise %d has difficulty %.2f, want %.2f", i, got, want)
		}
	}
}

func TestAWindowOfTheCorpusIsPartOfTheEncodedPast(t *testing.T) {
	t.Parallel()
	var rows []Interaction
	for i := range 9 { // latest first
		rows = append(rows, Interaction{
			Time:     noon.Add(-time.Duration(i*i) * time.Minute),
			Exercise: fmt.Sprint(i),
			Elapsed:  secs(i),
		})
	}
	histories := []History{
		{Student: "timed", Interactions: rows},
		{Student: "with a gap", Interactions: append([]Interaction{{Exercise: "0"}}, rows...)},
	}
	log, err := pack(histories)
	if err != nil {
		t.Fatal(err)
	}
	c, err := newCorpus(log, map[string]time.Time{"timed": noon, "with a gap": noon}, nil, true)
	if err != nil || c.interactions != 16 {
		t.Fatal(c, err)
	}
	for i, h := range histories {
		var whole, want pretrain.Sequences
		var got pretrain.Batch
		p, _ := logs.Before(h.Interactions, noon)
		c.codebook.Encode(&whole, p, 100)
		want.Append(whole, 3, 8)
		c.AppendTo(&got, i, 3, 8)
		if !reflect.DeepEqual(got.Sequences, want) {
			t.Errorf("%s: got %v, want %v", h.Student, got, want)
		}
	}
}
