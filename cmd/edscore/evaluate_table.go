package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/data/table"
)

// mostLabels keeps a column of free text from being taken for scores.
const mostLabels = 200

// ratings holds some columns of scores, with NaN for a missing one.
type ratings struct {
	columns [][]float64
	// labels is set if the scores are names. The columns then hold indexes into it.
	labels   []string
	groups   []string
	warnings []string
	// number and name give the place of the first score of each kind.
	number, name string
}

// tableOptions reads the settings that say how a file is written, such as data.encoding.
func tableOptions(sets []string) (table.Options, error) {
	var file struct {
		Data struct {
			Encoding  string   `yaml:"encoding"`
			Delimiter string   `yaml:"delimiter"`
			Quotes    string   `yaml:"quotes"`
			Decimal   string   `yaml:"decimal"`
			Sheet     []string `yaml:"sheet"`
		} `yaml:"data"`
	}
	doc, err := settings.Parse("evaluate", nil, sets)
	if err == nil {
		err = doc.Decode(&file)
	}
	d := file.Data
	return table.Options{Encoding: d.Encoding, Delimiter: d.Delimiter, Quotes: d.Quotes, Decimal: d.Decimal, Sheets: d.Sheet}, err
}

// readRatings reads the named columns of scores, and the groups if group is a name.
func readRatings(path string, o table.Options, names []string, group string) (ratings, error) {
	r := ratings{columns: make([][]float64, len(names))}
	if group != "" {
		names = append(slices.Clone(names), group)
	}
	for _, name := range names {
		o.Need = append(o.Need, []string{name})
	}
	_, err := table.Walk([]string{path}, func(f *table.File) error {
		t, err := f.Table(o)
		if err != nil {
			return err
		}
		defer t.Close()
		return r.read(t, names)
	})
	if err == nil && len(r.columns[0]) == 0 {
		err = fmt.Errorf("%s has no rows", path)
	}
	return r, err
}

func (r *ratings) read(t *table.Reader, names []string) (err error) {
	at := make([]int, len(names))
	for i, name := range names {
		if at[i], err = t.Column(name); err != nil {
			return err
		} else if at[i] < 0 {
			return fmt.Errorf("%s has no column %q; it has %.300s", t.Name, name, fmt.Sprintf("%q", t.Header))
		}
	}
	for t.Next() {
		for i := range r.columns {
			score, err := r.score(t, at[i])
			if err != nil {
				return err
			}
			r.columns[i] = append(r.columns[i], score)
		}
		if len(at) > len(r.columns) {
			r.groups = append(r.groups, strings.Clone(t.Text(at[len(at)-1])))
		}
	}
	r.warnings = append(r.warnings, t.Warnings...)
	return t.Err()
}

func (r *ratings) score(t *table.Reader, column int) (float64, error) {
	label, err := t.Label(column)
	if err != nil || label == "" {
		return math.NaN(), err
	}
	first := &r.number
	x, err := strconv.ParseFloat(label, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		if !slices.Contains(r.labels, label) {
			r.labels = append(r.labels, strings.Clone(label))
		}
		first, x = &r.name, float64(slices.Index(r.labels, label))
	}
	if *first == "" {
		*first = fmt.Sprintf("%s: %s %.40q", t.Place(t.Line()), t.Header[column], label)
	}
	switch {
	case r.name != "" && r.number != "":
		return 0, fmt.Errorf("%s is not a number, unlike other scores (%s); correct it, or leave the cell empty to skip it", r.name, r.number)
	case len(r.labels) > mostLabels:
		return 0, t.Errorf(column, "makes more than %d different labels; is this a column of scores?", mostLabels)
	}
	return x, nil
}
