package pretrain_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

// The heads of everyHead, and the columns of the log, by index.
const (
	original, tied, own, regress, binary, contrast, soft, rank = 0, 1, 2, 3, 4, 5, 6, 7
	exercise, response, correctness, elapsed                   = 0, 2, 3, 4
)

// everyHead returns a valid plan and task, of two sequences and 30 positions.
func everyHead(t *testing.T) (pretrain.Schema, pretrain.Plan, pretrain.Task) {
	t.Helper()
	s := pretraintest.LogSchema()
	plan, task := run(t, pretrain.RTD{}, s, pretraintest.NewBatch(s, 1, 10, 20))
	plan.Heads = append(plan.Heads,
		pretrain.Head{Name: "tied", Weight: 1, Feature: pretrain.Part},
		pretrain.Head{Name: "own", Weight: 1, Classes: 3, Level: pretrain.PerSequence},
		pretrain.Head{Name: "regress", Weight: 1, Kind: pretrain.Regress},
		pretrain.Head{Name: "binary", Weight: 1, Kind: pretrain.Binary},
		pretrain.Head{Name: "contrast", Weight: 1, Kind: pretrain.Contrast, Level: pretrain.PerSequence},
		pretrain.Head{Name: "soft", Weight: 1, Kind: pretrain.SoftClassify, Feature: pretrain.Part},
		pretrain.Head{Name: "rank", Weight: 1, Kind: pretrain.Rank, Level: pretrain.PerSequence})
	task.Targets = append(task.Targets,
		pretrain.Targets{At: []int32{29}, IDs: []int32{6}, Count: 1},
		pretrain.Targets{At: []int32{1}, IDs: []int32{2}, Weights: []float32{0.5}, Count: 1},
		pretrain.Targets{At: []int32{0}, Values: []float32{-40}, Count: 1},
		pretrain.Targets{At: []int32{0}, Values: []float32{1}, Count: 1},
		pretrain.Targets{At: []int32{0, 1}, IDs: []int32{9, 9}, Count: 2},
		pretrain.Targets{At: []int32{3, 4}, IDs: []int32{6, 0, 1, 2}, Values: []float32{0.5, 0.5, 1, 0}, Count: 2},
		pretrain.Targets{At: []int32{1}, IDs: []int32{0}, Count: 1})
	if err := task.Check(s, plan); err != nil {
		t.Fatal(err)
	}
	return s, plan, task
}

func TestPlanCheck(t *testing.T) {
	type plan = *pretrain.Plan
	for want, spoil := range map[string]func(plan){
		"inputs: no feature":            func(p plan) { p.Inputs = nil },
		`"mood" is not one of exercise`: func(p plan) { p.Inputs[0] = "mood" },
		`"part" is named twice`:         func(p plan) { p.Inputs[0] = "part" },
		"tower is invalid(2)":           func(p plan) { p.Tower = 2 },
		"fills some of the inputs":      func(p plan) { p.Generator.Features[0] = "correctness" },
		"generator: its weight is 0":    func(p plan) { p.Generator.Weight = 0 },
		"tolerance is NaN":              func(p plan) { p.Generator.Tolerance = math.NaN() },
		"needs a generator":             func(p plan) { p.Generator = nil },
		"no heads":                      func(p plan) { p.Heads = nil },
		"head 1 has no name":            func(p plan) { p.Heads[tied].Name = "" },
		`two heads are named "own"`:     func(p plan) { p.Heads[tied].Name = "own" },
		"weight is +Inf":                func(p plan) { p.Heads[tied].Weight = math.Inf(1) },
		"hidden is 80":                  func(p plan) { p.Heads[tied].Hidden = 80 },
		"8, which this version":         func(p plan) { p.Heads[tied].Kind = 8 },
		"4 classes for the 7 values":    func(p plan) { p.Heads[soft].Classes = 4 },
		"a rank head works on whole":    func(p plan) { p.Heads[rank].Level = pretrain.PerPosition },
		"rank has no feature":           func(p plan) { p.Heads[rank].Feature = "part" },
		"level is invalid(2)":           func(p plan) { p.Heads[tied].Level = 2 },
		`its feature "mood"`:            func(p plan) { p.Heads[tied].Feature = "mood" },
		"use regress":                   func(p plan) { p.Heads[tied].Feature = "exp_time" },
		"3 classes for the 7 values":    func(p plan) { p.Heads[tied].Classes = 3 },
		"it has 0 classes":              func(p plan) { p.Heads[own].Classes = 0 },
		"it has 1073741824 classes":     func(p plan) { p.Heads[own].Classes = 1 << 30 },
		"use classify":                  func(p plan) { p.Heads[regress].Feature = "part" },
		"only a classify head":          func(p plan) { p.Heads[binary].Classes = 2 },
		"only a contrast head":          func(p plan) { p.Heads[binary].Temperature = 1 },
		"temperature is -1":             func(p plan) { p.Heads[contrast].Temperature = -1 },
		"contrast has no feature":       func(p plan) { p.Heads[contrast].Feature = "part" },
		"works on whole sequences":      func(p plan) { p.Heads[contrast].Level = pretrain.PerPosition },
		"works on each position":        func(p plan) { p.Heads[original].Level = pretrain.PerSequence },
	} {
		s, p, task := everyHead(t)
		spoil(&p)
		wantError(t, p.Check(s), want)
		wantError(t, task.Check(s, p), want)
	}
}

func TestTaskCheck(t *testing.T) {
	type task = *pretrain.Task
	nan := float32(math.NaN())
	allMasked := slices.Repeat([]pretrain.State{pretrain.Masked}, 30)
	for want, spoil := range map[string]func(task){
		"no offsets":                    func(k task) { k.Offsets = nil },
		"offsets start at 1":            func(k task) { k.Offsets[0] = 1 },
		"offsets fall from 31 to 30":    func(k task) { k.Offsets[1] = 31 },
		"the most is 96":                func(k task) { k.Offsets[2] = math.MaxInt32 },
		"8 columns":                     func(k task) { k.Columns = k.Columns[1:] },
		`"exercise": wrong shape`:       func(k task) { k.Columns[exercise] = pretrain.Column{} },
		`"correctness": wrong shape`:    func(k task) { k.Columns[correctness].IDs = []int32{0} },
		"30 ids and 30 values":          func(k task) { k.Columns[exercise].Values = make([]float32, 30) },
		"can't be invalid(3)":           func(k task) { k.Columns[exercise].States[4] = 3 },
		"id 200 at index 4":             func(k task) { k.Columns[exercise].IDs[4] = 200 },
		"id -1 at index":                func(k task) { k.Columns[response].IDs[k.Fill.At[0]] = -1 },
		"value at index 4 is NaN":       func(k task) { k.Columns[elapsed].Values[4] = nan },
		"1.5 at index 4 is above 1":     func(k task) { k.Columns[elapsed].Values[4] = 1.5 },
		`"timeliness" gives it away`:    func(k task) { k.Columns[elapsed].States = allMasked },
		"targets for 7 heads":           func(k task) { k.Targets = k.Targets[1:] },
		"of kind originality":           func(k task) { k.Targets[original].IDs = []int32{1} },
		"position 30 at index 0":        func(k task) { k.Targets[tied].At[0] = 30 },
		"id 7 at index 0":               func(k task) { k.Targets[tied].IDs[0] = 7 },
		"loss is 0, with 1 targets":     func(k task) { k.Targets[tied].Count = 0 },
		"sequence 2 at index 0":         func(k task) { k.Targets[own].At[0] = 2 },
		"class 3 at index 0":            func(k task) { k.Targets[own].IDs[0] = 3 },
		"2 weights for 1 targets":       func(k task) { k.Targets[own].Weights = []float32{1, 1} },
		"weight -1 at index 0":          func(k task) { k.Targets[own].Weights[0] = -1 },
		"value at index 0 is -Inf":      func(k task) { k.Targets[regress].Values[0] = float32(math.Inf(-1)) },
		"value 2 at index 0 is above 1": func(k task) { k.Targets[binary].Values[0] = 2 },
		"listed twice":                  func(k task) { k.Targets[contrast].At[0] = 1 },
		"group -1":                      func(k task) { k.Targets[contrast].IDs[0] = -1 },
		"3 ids and 4 values for 2":      func(k task) { k.Targets[soft].IDs = []int32{0, 1, 2} },
		"must list equally many":        func(k task) { k.Targets[soft].Values = nil },
		"for 0 targets of kind soft":    func(k task) { k.Targets[soft].At = nil },
		"id 7 at index 3":               func(k task) { k.Targets[soft].IDs[3] = 7 },
		"target 1 add up to 1.1":        func(k task) { k.Targets[soft].Values[3] = 0.1 },
		"probability -0.5 at index 0":   func(k task) { k.Targets[soft].Values = []float32{-0.5, 1.5, 1, 0} },
		"sequence 1 above itself":       func(k task) { k.Targets[rank].IDs[0] = 1 },
		"lower sequence 2 at index 0":   func(k task) { k.Targets[rank].IDs[0] = 2 },
		"a mix of 1 tasks":              func(k task) { k.Mix = make([]pretrain.Task, 1) },
		"no fill":                       func(k task) { k.Fill = nil },
		"fill: position -1":             func(k task) { k.Fill.At[0] = -1 },
		"must increase":                 func(k task) { k.Fill.At[1] = k.Fill.At[0] },
		"loss is NaN":                   func(k task) { k.Fill.Count = math.NaN() },
		"0 columns of truth":            func(k task) { k.Fill.Truth = nil },
		`truth of "response": id 4`:     func(k task) { k.Fill.Truth[0].IDs[0] = 4 },
		"can't be masked":               func(k task) { k.Fill.Truth[0].States[0] = pretrain.Masked },
		"is present there, not masked":  func(k task) { k.Columns[response].States[k.Fill.At[0]] = pretrain.Present },
	} {
		s, p, k := everyHead(t)
		spoil(&k)
		wantError(t, k.Check(s, p), want)
	}
	s, p, k := everyHead(t)
	p.Generator = nil
	p.Heads = p.Heads[1:]
	k.Targets = k.Targets[1:]
	wantError(t, k.Check(s, p), "the plan has no generator")
}

func TestSchemaCheck(t *testing.T) {
	type schema = *pretrain.Schema
	for want, spoil := range map[string]func(schema){
		"modality is invalid": func(s schema) { s.Modality = 2 },
		"longest sequence":    func(s schema) { s.MaxLength = 0 },
		"two features":        func(s schema) { s.Features = append(s.Features, s.Features[0]) },
		"with 0 values":       func(s schema) { s.Features[0].Size = 0 },
		"text has one":        func(s schema) { s.Features[0].Name = "word" },
		"119 tokens":          func(s schema) { s.Continues = s.Continues[1:] },
		"must increase":       func(s schema) { s.Special[0] = 50 },
		"a log has no word":   func(s schema) { s.Modality = pretrain.Log },
	} {
		s := pretraintest.TextSchema()
		spoil(&s)
		wantError(t, s.Check(), want)
	}
}

// BenchmarkPaperBatch uses the paper's batch: 64 full windows.
func BenchmarkPaperBatch(b *testing.B) {
	s := pretraintest.LogSchema()
	s.MaxLength = 1023
	batch := pretraintest.NewBatch(s, 1, slices.Repeat([]int{s.MaxLength}, 64)...)
	plan, task := run(b, pretrain.DPA{}, s, batch)
	b.Run("Prepare", func(b *testing.B) {
		for b.Loop() {
			if _, err := (pretrain.DPA{}).Prepare(b.Context(), s, batch); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Check", func(b *testing.B) {
		for b.Loop() {
			if err := task.Check(s, plan); err != nil {
				b.Fatal(err)
			}
		}
	})
}
