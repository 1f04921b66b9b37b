package logs

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/pretrain"
)

// reading is a history as an outcome reads it, whether it came from a file, a call or a request.
type reading struct {
	// outcome is the index of the outcome that is asked for.
	outcome int
	past    Past
	at      time.Time
	profile *history.Profile
	// untimed counts the interactions that were left out for having no time.
	untimed int
}

// Check refuses a history that the model can't predict from.
func (m *Model) Check(h history.History) error {
	if err := history.Check(h); err != nil {
		return err
	}
	i, err := m.findOutcome(h.Outcome)
	if err != nil {
		return err
	}
	hasDate := func(x history.Interaction) bool { return isDate(x.Time) }
	if m.Outcomes[i].CourseTime && (isDate(h.TakenAt) || slices.ContainsFunc(h.Interactions, hasDate)) {
		return fmt.Errorf("student %q has dates, and the model counts days from the start of a course; "+
			"give each time as a number of days, which in Go is predict.Day", h.Student)
	}
	return nil
}

func isDate(t time.Time) bool { return !t.IsZero() && !history.InCourseTime(t) }

// read takes a history that has passed [Model.Check].
func (m *Model) read(h history.History) reading {
	r := reading{at: h.TakenAt, profile: h.Profile}
	r.outcome, _ = m.findOutcome(h.Outcome)
	o := m.Outcomes[r.outcome]
	r.past, r.untimed = m.Codebook.pastOf(h, o.Copies)
	if h.Profile != nil {
		categories := respellAll(h.Profile.Categories, o.Extras.has)
		r.profile = &history.Profile{Categories: categories, Numbers: h.Profile.Numbers}
	}
	return r
}

// pastOf returns the rows of a history that are read, and the number that were left out for having no time.
func (c *Codebook) pastOf(h history.History, copies Copies) (past Past, untimed int) {
	past, untimed = Before(h.Interactions, h.TakenAt)
	for i, row := range past {
		past[i] = c.respell(row)
	}
	return copies.Drop(past), untimed
}

// respell returns a row whose names are spelled as a file's reader would, unless training met them as they are.
func (c *Codebook) respell(row *history.Interaction) *history.Interaction {
	exercise := respell(pretrain.Exercise, row.Exercise, c.has)
	respellPart := func(name string) string { return respell(pretrain.Part, name, c.has) }
	part := respellPart(row.Part)
	response := respell(pretrain.Response, row.Response, c.has)
	categories := respellAll(row.Categories, c.has)
	hasSameNames := exercise == row.Exercise && part == row.Part && response == row.Response
	if hasSameNames && len(row.Parts) == 0 && maps.Equal(categories, row.Categories) {
		return row
	}
	respelled := *row
	respelled.Exercise = exercise
	respelled.Part = part
	respelled.Parts = lists.Map(row.Parts, respellPart)
	respelled.Response = response
	respelled.Categories = categories
	return &respelled
}

// A vocabulary reports whether training met a value of a feature.
type vocabulary func(feature, value string) bool

func (c *Codebook) has(feature, value string) bool {
	_, known := c.ValuesOf(feature)[value]
	return known || feature == pretrain.Exercise && c.Knows(value)
}

func (x *Extras) has(feature, value string) bool {
	return x != nil && slices.Contains(x.Levels, Level{Feature: feature, Value: value})
}

func respell(feature, value string, met vocabulary) string {
	if clean := names.Clean(value); clean != value && !met(feature, value) {
		return clean
	}
	return value
}

// respellAll leaves the given map as it is.
func respellAll(values map[string]string, met vocabulary) map[string]string {
	respelled := values
	for feature, value := range values {
		if clean := respell(feature, value, met); clean != value {
			respelled = with(respelled, feature, clean)
		}
	}
	return respelled
}
