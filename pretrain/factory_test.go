package pretrain_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/pretrain"
)

func everyType() pretrain.Factory {
	return pretrain.Factory{
		Name: "test",
		Options: []pretrain.Option{
			{Name: "b", Type: pretrain.Bool, Default: true},
			{Name: "i", Type: pretrain.Int},
			{Name: "f", Type: pretrain.Float, Default: 2},
			{Name: "s", Type: pretrain.String},
			{Name: "l", Type: pretrain.Strings, Choices: []string{"x", "y"}},
		},
		New: func(pretrain.Options) (pretrain.Objective, error) { return pretrain.AE{}, nil },
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		given map[string]any
		want  pretrain.Options
	}{
		{nil, pretrain.Options{"b": true, "f": 2.0}},
		{
			given: map[string]any{"b": false, "i": uint64(3), "f": nil, "l": "x"},
			want:  pretrain.Options{"b": false, "i": 3, "f": 2.0, "l": []string{"x"}},
		},
		{
			given: map[string]any{"i": 1e3, "f": 0, "s": "", "l": []any{"y", "x"}},
			want:  pretrain.Options{"b": true, "i": 1000, "f": 0.0, "s": "", "l": []string{"y", "x"}},
		},
	} {
		got, err := everyType().Resolve(c.given)
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%v: %v\n%s", c.given, err, diff)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, given := range map[string]map[string]any{
		`unknown option "z"; it takes b, i, f, s, l`: {"z": 1},
		`option b: "yes" is not true or false`:       {"b": "yes"},
		"1.5 is not a whole number":                  {"i": 1.5},
		"615 is not a whole number":                  {"i": uint64(math.MaxUint64)},
		"NaN is not a finite number":                 {"f": math.NaN()},
		"3 is not a string":                          {"s": 3},
		"is not a list of strings":                   {"l": []any{"x", nil}},
		`"z" is not one of x, y`:                     {"l": []any{"z"}},
	} {
		_, err := everyType().Build(given)
		wantError(t, err, want)
	}
	for _, c := range []struct {
		name, option string
		value        any
		want         string
	}{
		{"dpa", "ratio", 0, "above 0"},
		{"am", "ratio", 60, "from 0 to 1"},
		{"ram", "lambda", -1, "above 0"},
		{"rtd", "tolerance", 2, "from 0 to 1"},
		{"mlm", "keep", 0.95, "at most 1"},
		{"aam", "mask", []any{}, "is empty"},
	} {
		_, err := builtin(t, c.name).Build(map[string]any{c.option: c.value})
		wantError(t, err, c.want)
	}
}

func TestBadDeclarations(t *testing.T) {
	for want, spoil := range map[string]func(*pretrain.Factory){
		"must be a letter":   func(f *pretrain.Factory) { f.Name = "a/b" },
		"no New":             func(f *pretrain.Factory) { f.New = nil },
		"declared twice":     func(f *pretrain.Factory) { f.Options[1].Name = "b" },
		`type "" is not`:     func(f *pretrain.Factory) { f.Options[1].Type = "" },
		"its default":        func(f *pretrain.Factory) { f.Options[1].Default = "three" },
		"can't have choices": func(f *pretrain.Factory) { f.Options[1].Choices = []string{"1"} },
	} {
		f := everyType()
		spoil(&f)
		wantError(t, f.Check(), want)
	}
}
