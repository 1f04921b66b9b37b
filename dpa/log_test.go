package dpa_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
)

func TestALogGivesBackWhatItWasGiven(t *testing.T) {
	t.Parallel()
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	want := dpa.History{
		Student: "\xff007",
		Interactions: []dpa.Interaction{
			{Time: time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC), Exercise: "q"},
			{
				Time:     noon,
				Exercise: "first of a tie",
				Correct:  new(0.0),
				Timely:   new(false),
				Elapsed:  new(time.Duration(0)),
			},
			{
				Time:     noon,
				Exercise: "q",
				Part:     "p",
				Response: "r",
				Correct:  new(1 / 3.0),
				Timely:   new(true),
				Numbers:  map[string]float64{"n": 0},
			},
			{
				Time:        noon.Add(1),
				Elapsed:     new(time.Duration(math.MaxInt64)),
				Explanation: new(time.Second),
				Inactive:    new(time.Hour),
				TimeLimit:   new(time.Minute),
				Categories:  map[string]string{"c": "x"},
				Numbers:     map[string]float64{"n": -1e300},
			},
		},
	}
	dir, fills := t.TempDir(), 0
	for range 2 {
		log, err := dpa.OpenLog(dir, "v1", func(add func(string, dpa.Interaction) error) error {
			fills++
			for _, i := range []int{3, 1, 0, 2} {
				if err := add(want.Student, want.Interactions[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		got := log.History(want.Student)
		if !reflect.DeepEqual(got, want) || fills != 1 || log.History("7").Interactions != nil {
			t.Errorf("after %d fills, got %+v", fills, got)
		}
	}
}

func TestAShuffledLogOnDiskTrainsTheSame(t *testing.T) {
	t.Parallel()
	data, dir := students(45), t.TempDir()
	want := train(t, data, tiny()).HeldOut.Cases
	var rows [][2]int
	for i, h := range data.Histories {
		for j := range h.Interactions {
			rows = append(rows, [2]int{i, j})
		}
	}
	for range 2 { // the second finds the log and its codebook
		log, err := dpa.OpenLog(dir, "", func(add func(string, dpa.Interaction) error) (err error) {
			for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(rows)) {
				h := data.Histories[rows[i][0]]
				if err := add(h.Student, h.Interactions[rows[i][1]]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(train(t, dpa.Data{Log: log, Scores: data.Scores}, tiny()).HeldOut.Cases, want) {
			t.Error("the predictions differ")
		}
	}
}
