package metrics

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A table is a file of rsmtool's test suite, by column.
type table map[string][]string

func readTable(t *testing.T, name string) table {
	t.Helper()
	data, err := os.ReadFile("../../../../shared/data/rsmtool/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("rsmtool's test data is not in ../shared")
	}
	records, parseErr := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err := errors.Join(err, parseErr); err != nil {
		t.Fatal(err)
	}
	columns := table{}
	for _, record := range records[1:] {
		for i, name := range records[0] {
			columns[name] = append(columns[name], record[i])
		}
	}
	return columns
}

func (c table) numbers(column string) []float64 {
	var numbers []float64
	for _, cell := range c[column] {
		x, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			x = nan
		}
		numbers = append(numbers, x)
	}
	return numbers
}

func (c table) at(row, column string) float64 { return c.numbers(column)[slices.Index(c[""], row)] }

func TestAgreeMatchesRSMTool(t *testing.T) {
	in := readTable(t, "predictions_scaled_with_subgroups.csv")
	options := Options{Scale: &Scale{Min: 1, Max: 6}, Groups: [][]string{in["L1"]}}
	a := agree(t, in.numbers("score"), options, in.numbers("h1"), in.numbers("h2"))

	eval := readTable(t, "expected/eval.csv")
	for column, got := range map[string]Value{
		"N":        Value(a.N),
		"wtkappa":  a.QWK,
		"SMD":      a.SMD,
		"corr":     a.Correlation,
		"RMSE":     a.RMSE,
		"h_mean":   a.HumanMean,
		"h_sd":     a.HumanSD,
		"sys_mean": a.SystemMean,
		"sys_sd":   a.SystemSD,
	} {
		near(t, column, got, eval.at("scale_trim", column))
	}
	near(t, "kappa", a.Kappa, eval.at("scale_trim_round", "kappa"))
	near(t, "exact", 100*a.Exact, eval.at("scale_trim_round", "exact_agr"))
	near(t, "adjacent", 100*a.Adjacent, eval.at("scale_trim_round", "adj_agr"))
	humans := readTable(t, "expected/consistency.csv")
	near(t, "human QWK", a.HumanQWK, humans.at("", "wtkappa"))
	near(t, "human SMD", a.HumanSMD, humans.at("", "SMD"))
	near(t, "degradation", a.Degradation, readTable(t, "expected/degradation.csv").at("scale_trim", "wtkappa"))
	near(t, "PRMSE", a.PRMSE, readTable(t, "expected/true_score_eval.csv").at("scale_trim", "PRMSE true"))

	groups := readTable(t, "expected/eval_by_L1.csv")
	for _, name := range groups[""][1:] {
		g := a.Groups[name]
		for column, got := range map[string]Value{
			"N":                          Value(g.N),
			"DSM.scale_trim":             g.DSM,
			"wtkappa.scale_trim":         g.QWK,
			"kappa.scale_trim_round":     g.Kappa,
			"exact_agr.scale_trim_round": 100 * g.Exact,
			"adj_agr.scale_trim_round":   100 * g.Adjacent,
		} {
			near(t, name+" "+column, got, groups.at(name, column))
		}
		if inside := g.DSMLow < g.DSM && g.DSM < g.DSMHigh && g.QWKLow < g.QWK && g.QWK < g.QWKHigh; !inside {
			t.Errorf("%s: an estimate lies outside its interval: %+v", name, g)
		}
	}
}

func TestPRMSEMatchesRSMTool(t *testing.T) {
	for name, want := range map[string]float64{"prmse_data.csv": 0.5409673, "prmse_data_sparse_matrix.csv": 0.538748} {
		in := readTable(t, name)
		humans := [][]float64{in.numbers("h1"), in.numbers("h2"), in.numbers("h3"), in.numbers("h4")}
		a := agree(t, in.numbers("system"), Options{}, humans...)
		near(t, name, a.PRMSE, want)
	}
}
