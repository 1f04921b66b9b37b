package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/progress"
)

// inspection is what one arm's data was understood to be.
type inspection struct {
	// Arms names the arms that read the same data in the same way.
	Arms   []string  `json:"arms"`
	Tables []reading `json:"tables"`
	// Overview is the pipeline's own counts, and facts the same in sentences.
	Overview any `json:"overview"`
	facts    []string
	Warnings []string `json:"warnings"`
	// work has the positions that each phase will train on, under a key that arms which share the phase have in common.
	work map[string]float64
}

// reading is a table that was read, named for its key in the file.
type reading struct {
	Name string `json:"name"`
	input.Summary
}

// Inspection says what was understood of an experiment's data: counts, each column's role,
// and what was dropped and why. It prints as text and marshals as JSON.
type Inspection struct {
	kind  string
	parts []*inspection
	work  map[string]float64
}

// Inspect reads every arm's data and checks it against the settings, without training.
func (e *Experiment) Inspect(ctx context.Context) (*Inspection, error) {
	all := &Inspection{kind: e.kind, work: map[string]float64{}}
	for _, a := range e.arms {
		part, err := a.inspect(ctx)
		if err != nil {
			return nil, e.inArm(a, err)
		}
		for key, tokens := range part.work {
			all.work[key] = tokens * float64(a.shared().repeats())
		}
		var warnings []string
		for _, table := range part.Tables {
			warnings = append(warnings, table.Concerns()...)
		}
		part.Warnings = append(warnings, part.Warnings...)
		same := slices.IndexFunc(all.parts, func(p *inspection) bool {
			return jsonKey(p.Tables, p.facts, p.Warnings) == jsonKey(part.Tables, part.facts, part.Warnings)
		})
		if same < 0 {
			same, all.parts = len(all.parts), append(all.parts, part)
		}
		all.parts[same].Arms = append(all.parts[same].Arms, a.Name)
	}
	return all, nil
}

// inspect checks an arm, and takes its files' checksums so that a run after this starts at once.
func (a *arm) inspect(ctx context.Context) (*inspection, error) {
	phase := progress.Begin(ctx, "checking the data", "")
	defer phase.End()
	part, err := a.check(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range a.inputs() {
		_, _ = a.hashes(path) // only a run needs them, and it reports a failure
	}
	return part, nil
}

// inArm names the arm in an error, if there are several.
func (e *Experiment) inArm(a *arm, err error) error {
	if len(e.arms) > 1 {
		return fmt.Errorf("arm %s: %w", a.Name, err)
	}
	return err
}

// Warnings lists what may spoil the result, once each.
func (in *Inspection) Warnings() (warnings []string) {
	for _, part := range in.parts {
		warnings = appendNew(warnings, part.Warnings...)
	}
	return warnings
}

func appendNew(list []string, more ...string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}

// MarshalJSON gives the kind, and under "data" an entry for each group of arms that read the same.
func (in *Inspection) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"kind": in.kind, "data": in.parts})
}

func (in *Inspection) String() string {
	var text strings.Builder
	for _, part := range in.parts {
		if len(in.parts) > 1 || len(part.Arms) > 1 {
			fmt.Fprintf(&text, "Arms: %s\n\n", strings.Join(part.Arms, ", "))
		}
		for _, table := range part.Tables {
			table.Warnings = nil // they follow, with the others
			fmt.Fprintf(&text, "%s: %s\n\n", table.Name, strings.TrimSpace(table.String()))
		}
		for _, fact := range part.facts {
			fmt.Fprintln(&text, display.Name(fact))
		}
		for _, warning := range part.Warnings {
			fmt.Fprintln(&text, "warning:", display.Name(warning))
		}
	}
	return display.Wrap(display.Text(text.String()))
}
