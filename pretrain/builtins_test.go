package pretrain_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func builtin(t *testing.T, name string) pretrain.Factory {
	t.Helper()
	all := pretrain.Builtins()
	return all[slices.IndexFunc(all, func(f pretrain.Factory) bool { return f.Name == name })]
}

func build(t *testing.T, name string, options map[string]any) pretrain.Objective {
	t.Helper()
	o, err := builtin(t, name).Build(options)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func run(t testing.TB, o pretrain.Objective, s pretrain.Schema, b pretrain.Batch) (pretrain.Plan, pretrain.Task) {
	t.Helper()
	plan, err := o.Plan(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	task, err := o.Prepare(t.Context(), s, b)
	if err != nil {
		t.Fatal(err)
	}
	if err := task.Check(s, plan); err != nil {
		t.Fatal(err)
	}
	return plan, task
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.4f, want %.4f", what, got, want)
	}
}

func count[T comparable](xs []T, x T) (n float64) {
	for _, y := range xs {
		if x == y {
			n++
		}
	}
	return n
}

func TestBuiltinsConformOnLogsAndText(t *testing.T) {
	for _, f := range pretrain.Builtins() {
		t.Run(f.Name, func(t *testing.T) {
			report := pretraintest.Check(t.Context(), build(t, f.Name, nil))
			want := []string{"log", "minimal log", "text"}
			if f.Name == "future" {
				want = want[:2]
			}
			if !report.OK() || len(report.Passed) != len(want) {
				t.Errorf("%+v", report)
			}
		})
	}
}

func TestSeveralMaskedFeaturesConform(t *testing.T) {
	for _, name := range []string{"mlm", "dpa", "am", "aam"} {
		t.Run(name, func(t *testing.T) {
			options := map[string]any{"mask": []any{"response", "correct", "elapsed_time"}, "ratio": 0.5}
			pretraintest.Test(t, build(t, name, options), pretraintest.LogSchema())
		})
	}
}

func TestZeroValuesAreTheFactoriesDefaults(t *testing.T) {
	for name, o := range map[string]pretrain.Objective{
		"mlm": pretrain.MLM{}, "rtd": pretrain.RTD{}, "dpa": pretrain.DPA{}, "ae": pretrain.AE{},
		"am": pretrain.AM{}, "dpa60": pretrain.DPA60{}, "ram": pretrain.RAM{}, "aam": pretrain.AAM{},
	} {
		if err := pretraintest.Compare(t.Context(), o, build(t, name, nil)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The rows of Kim et al., Table 4, with the features that section 5.3 takes out.
func TestTable4(t *testing.T) {
	s := pretraintest.LogSchema()
	s.Features = s.Features[:8]
	b := pretraintest.NewBatch(s, 1, 40, 17)
	answers := map[string]string{"response": "correctness", "correctness": "response", "response correctness": ""}
	times := map[string]string{
		"":              "",
		"elapsed_time":  "timeliness",
		"timeliness":    "elapsed_time",
		"exp_time":      "",
		"inactive_time": "",
	}
	for answer, answerOverlap := range answers {
		for time, timeOverlap := range times {
			mask := strings.Fields(answer + " " + time)
			plan, task := run(t, build(t, "dpa", map[string]any{"mask": mask}), s, b)
			overlaps := func(name string) bool { return name == answerOverlap || name == timeOverlap }
			inputs := slices.DeleteFunc(s.Names(), overlaps)
			if !slices.Equal(plan.Inputs, inputs) || !slices.Equal(plan.Generator.Features, mask) {
				t.Errorf("%v: inputs %v, filling %v", mask, plan.Inputs, plan.Generator.Features)
			}
			for i, name := range mask {
				given, got, truth := b.Columns[s.Index(name)], task.Columns[s.Index(name)], task.Fill.Truth[i]
				restored := got.Clone()
				for j, at := range task.Fill.At {
					restored.States[at] = truth.States[j]
					if len(got.IDs) > 0 { // adding shows that the masked value was zeroed
						restored.IDs[at] += truth.IDs[j]
					} else {
						restored.Values[at] += truth.Values[j]
					}
				}
				if diff := cmp.Diff(given, restored); diff != "" || count(got.States, pretrain.Masked) == 0 {
					t.Errorf("%v: %s and its truth don't make up the batch's column:\n%s", mask, name, diff)
				}
			}
		}
	}
}

func TestMaskNames(t *testing.T) {
	full := pretraintest.LogSchema()
	noResponse := pretrain.Schema{MaxLength: 8, Features: []pretrain.Feature{
		{Name: "exercise", Size: 9},
		{Name: "correctness", Size: 2},
	}}
	for _, c := range []struct {
		schema     pretrain.Schema
		mask, want string
	}{
		{full, "", "response"},
		{full, "correct eid", "exercise correctness"},
		{noResponse, "", "correctness"},
		{noResponse, "response correct", "correctness"},
	} {
		plan, _ := run(t, pretrain.RTD{Mask: strings.Fields(c.mask)}, c.schema, pretrain.Batch{})
		if got := strings.Join(plan.Generator.Features, " "); got != c.want {
			t.Errorf("mask %q fills %q, want %q", c.mask, got, c.want)
		}
	}
	_, err := pretrain.AM{Mask: []string{"part"}}.Plan(t.Context(), noResponse)
	wantError(t, err, `no feature "part"; it has exercise, correctness`)
	_, err = pretrain.AM{Tower: pretrain.Small}.Plan(t.Context(), pretraintest.TextSchema())
	wantError(t, err, "only the large tower")
}

func TestRevealingIsTransitive(t *testing.T) {
	visible := pretraintest.LogSchema().Visible(pretrain.Response)
	if slices.Contains(visible, "hints") || !slices.Contains(visible, pretrain.Response) {
		t.Errorf("got %v; hints reveals correctness, which reveals response", visible)
	}
}

func TestLossCounts(t *testing.T) {
	logs, text := pretraintest.LogSchema(), pretraintest.TextSchema()
	for _, c := range []struct {
		name          string
		schema        pretrain.Schema
		feature       string
		ratio, lambda float64
		everywhere    bool
	}{
		{"dpa", logs, "response", 0.6, 1, true},
		{"dpa60", logs, "response", 0.6, 1, false},
		{"aam", logs, "response", 0.6, 1, true},
		{"ram", logs, "response", 0.6, 1, false},
		{"rtd", text, "token", 0.15, 50, true},
		{"aam", text, "token", 0.15, 1, true},
	} {
		b := pretraintest.NewBatch(c.schema, 1, slices.Repeat([]int{5, 90}, 100)...)
		plan, task := run(t, build(t, c.name, nil), c.schema, b)
		known := count(b.Columns[c.schema.Index(c.feature)].States, pretrain.Present)
		masked := float64(len(task.Fill.At))
		wantNear(t, c.name+"'s masked share", masked/known, c.ratio, 0.005)
		targets := masked
		if c.everywhere {
			targets = known
		}
		generator := targets
		if c.schema.Modality == pretrain.Text {
			generator = masked
		}
		got := []float64{float64(len(task.Targets[0].At)), task.Targets[0].Count, task.Fill.Count, plan.Heads[0].Weight}
		if want := []float64{targets, targets, generator, c.lambda}; !slices.Equal(got, want) {
			t.Errorf("%s on %v: targets, counts and lambda are %v, want %v", c.name, c.schema.Modality, got, want)
		}
	}
}

func TestBERTsRule(t *testing.T) {
	s := pretraintest.TextSchema()
	b := pretraintest.NewBatch(s, 1, slices.Repeat([]int{90}, 1000)...)
	for at := 0; at < b.Positions(); at += 90 {
		b.Columns[0].IDs[at] = s.Special[1]
	}
	_, task := run(t, pretrain.MLM{}, s, b)
	targets, tokens := task.Targets[0], task.Columns[0]
	var kept float64
	drawn := map[int32]bool{}
	for i, at := range targets.At {
		switch {
		case at%90 == 0 || targets.IDs[i] != b.Columns[0].IDs[at]:
			t.Fatalf("position %d has the target %d", at, targets.IDs[i])
		case tokens.States[at] == pretrain.Masked:
		case tokens.IDs[at] == targets.IDs[i]:
			kept++
		default:
			drawn[tokens.IDs[at]] = true
		}
	}
	wantNear(t, "the share predicted", targets.Count/89000, 0.15, 0.001)
	wantNear(t, "the share masked", count(tokens.States, pretrain.Masked)/targets.Count, 0.8, 0.012)
	wantNear(t, "the share kept", kept/targets.Count, 0.1, 0.01)
	drewSpecial := slices.ContainsFunc(s.Special, func(id int32) bool { return drawn[id] })
	if want := s.Features[0].Size - len(s.Special); len(drawn) != want || drewSpecial {
		t.Errorf("random tokens took %d values, want the %d ordinary ones", len(drawn), want)
	}

	_, task = run(t, build(t, "mlm", map[string]any{"random": 0, "keep": 0}), s, b)
	masked := count(task.Columns[0].States, pretrain.Masked)
	wantNear(t, "the number masked with no random or kept", masked, task.Targets[0].Count, 0)
}

func TestEveryBatchHasATarget(t *testing.T) {
	s := pretraintest.TextSchema()
	for seed := range uint64(50) {
		_, task := run(t, pretrain.MLM{Ratio: 0.001}, s, pretraintest.NewBatch(s, seed, 0, 1, 2))
		if len(task.Targets[0].At) == 0 {
			t.Fatalf("seed %d gives no target", seed)
		}
	}
}

func TestPositionsAreChosenEvenlyFromNeighbouringSeeds(t *testing.T) {
	s := pretraintest.TextSchema()
	b := pretraintest.NewBatch(s, 1, slices.Repeat([]int{4}, 5000)...)
	for i := range b.Seeds {
		b.Seeds[i] = uint64(i)
	}
	_, task := run(t, pretrain.AM{Ratio: 0.3}, s, b)
	var chosen [4]float64
	for _, at := range task.Targets[0].At {
		chosen[at%4]++
	}
	for _, n := range chosen {
		wantNear(t, "a position's chance", n/5000, 0.3, 0.025)
	}
}

func TestASequenceIsCorruptedAlikeInAnyBatch(t *testing.T) {
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 30, 50, 20)
	alone := pretrain.Batch{Seeds: b.Seeds[1:2], Times: b.Times[30:80], Ends: b.Ends[1:2]}
	alone.Append(b.Sequences, 30, 80)
	for _, f := range pretrain.Builtins() {
		_, whole := run(t, build(t, f.Name, nil), s, b)
		_, want := run(t, build(t, f.Name, nil), s, alone)
		var got pretrain.Sequences
		start, end := whole.Span(1)
		got.Append(whole.Sequences, start, end)
		if diff := cmp.Diff(want.Sequences, got); diff != "" {
			t.Errorf("%s:\n%s", f.Name, diff)
		}
	}
}

func TestAEReconstructsEveryKnownValue(t *testing.T) {
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 30, 50)
	plan, task := run(t, pretrain.AE{}, s, b)
	if diff := cmp.Diff(b.Sequences, task.Sequences); diff != "" || len(plan.Heads) != len(s.Features) {
		t.Fatalf("%d heads; input:\n%s", len(plan.Heads), diff)
	}
	for i, h := range plan.Heads {
		known := count(b.Columns[i].States, pretrain.Present)
		wantNear(t, h.Name+"'s targets", float64(len(task.Targets[i].At)), known, 0)
	}
}

func TestTheZeroBatchGivesAnEmptyTask(t *testing.T) {
	for _, f := range pretrain.Builtins() {
		_, task := run(t, build(t, f.Name, nil), pretraintest.LogSchema(), pretrain.Batch{})
		if task.Len() != 0 {
			t.Errorf("%s made %d sequences", f.Name, task.Len())
		}
	}
}

func TestBadInputIsAnError(t *testing.T) {
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 5)
	b.Columns[2].IDs = nil
	for _, f := range pretrain.Builtins() {
		o := build(t, f.Name, nil)
		_, err := o.Prepare(t.Context(), s, b)
		wantError(t, err, `batch: feature "response": wrong shape`)
		_, err = o.Plan(t.Context(), pretrain.Schema{})
		wantError(t, err, "schema: ")
	}
}
