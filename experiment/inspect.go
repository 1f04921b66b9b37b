package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/message"
	"github.com/edscore-go/edscore/sciedbert"
)

// Inspection says what was understood of an experiment's data: counts, each column's role,
// and what was dropped and why. It prints as text and marshals as JSON.
type Inspection struct {
	kind  string
	parts []*armInspection
	// work has the positions that each phase of training will read, in all its repeats.
	work map[string]float64
}

// armInspection is what one arm's data was understood to be.
type armInspection struct {
	// Arms names the arms that read the same data in the same way.
	Arms   []string  `json:"arms"`
	Tables []reading `json:"tables"`
	// Overview has the kind's own counts, and facts the same in sentences.
	Overview overview `json:"overview"`
	facts    []message.Message
	// Warnings has the full form of the warnings.
	Warnings []string `json:"warnings"`
	warnings []message.Message
	// work has the positions that each phase of training will read. Arms that share a phase give it the same key.
	work map[string]float64
}

// reading is a table that was read, named for its key in the experiment.
type reading struct {
	Name string
	input.Summary
}

// MarshalJSON gives each warning as its full text.
func (r reading) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Name string `json:"name"`
		input.Summary
		Warnings []string `json:"warnings"`
	}{r.Name, r.Summary, message.All(r.Warnings, message.Full)})
}

// overview has that of one kind.
type overview struct {
	logs    *dpa.Overview
	answers *sciedbert.Overview
}

func (o overview) MarshalJSON() ([]byte, error) {
	if o.logs != nil {
		return json.Marshal(o.logs)
	}
	return json.Marshal(o.answers)
}

// Inspect reads every arm's data and checks it against the settings, without training.
func (e *Experiment) Inspect(ctx context.Context) (*Inspection, error) {
	in := &Inspection{kind: e.kind, work: map[string]float64{}}
	for _, a := range e.arms {
		part, err := a.inspect(ctx)
		if err != nil {
			return nil, e.inArm(a, err)
		}
		for key, positions := range part.work {
			in.work[key] = positions * float64(a.repeats())
		}
		in.add(a.Name, part)
	}
	return in, nil
}

// inspect checks an arm, and takes its files' checksums so that a run after this starts at once.
func (a *arm) inspect(ctx context.Context) (*armInspection, error) {
	phase := progress.Begin(ctx, "checking the data", "")
	defer phase.End()
	if err := a.pipeline.read(ctx); err != nil {
		return nil, err
	}
	part, err := a.pipeline.check(ctx)
	if err != nil {
		return nil, err
	}
	var concerns []message.Message
	for _, table := range part.Tables {
		concerns = append(concerns, table.Concerns()...)
	}
	part.warnings = append(concerns, part.warnings...)
	part.Warnings = message.All(part.warnings, message.Full)
	for _, path := range a.pipeline.inputs() {
		_, _ = a.hashes(path) // only a run needs them, and it reports a failure
	}
	return part, nil
}

// add lists an arm under an earlier part that says the same, or else under its own.
func (in *Inspection) add(arm string, part *armInspection) {
	for _, earlier := range in.parts {
		if earlier.content() == part.content() {
			earlier.Arms = append(earlier.Arms, arm)
			return
		}
	}
	part.Arms = []string{arm}
	in.parts = append(in.parts, part)
}

func (part *armInspection) content() string { return jsonKey(part.Tables, part.facts, part.Warnings) }

// Warnings lists what may spoil the result, once each.
func (in *Inspection) Warnings() []string { return in.warningsIn(message.Full) }

func (in *Inspection) warningsIn(form message.Form) (warnings []string) {
	for _, part := range in.parts {
		warnings = lists.AppendNew(warnings, message.All(part.warnings, form)...)
	}
	return warnings
}

// messagesOf is for texts that name no student and no file.
func messagesOf(texts []string) (messages []message.Message) {
	for _, text := range texts {
		messages = append(messages, message.New("%s", text))
	}
	return messages
}

// MarshalJSON gives the kind, and under "data" an entry for each group of arms that read the same.
func (in *Inspection) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Data []*armInspection `json:"data"`
		Kind string           `json:"kind"`
	}{in.parts, in.kind})
}

// String gives the inspection as text for a terminal.
func (in *Inspection) String() string { return in.describe(message.Full) }

func (in *Inspection) describe(form message.Form) string {
	var text strings.Builder
	for _, part := range in.parts {
		if len(in.parts) > 1 || len(part.Arms) > 1 {
			fmt.Fprintf(&text, "Arms: %s\n\n", strings.Join(part.Arms, ", "))
		}
		for _, table := range part.Tables {

			fmt.Fprintf(&text, "%s: %s\n\n", table.Name, strings.TrimSpace(table.Describe(form)))
		}
		for _, fact := range message.All(part.facts, form) {
			fmt.Fprintln(&text, display.Name(fact))
		}
		for _, warning := range message.All(part.warnings, form) {
			fmt.Fprintln(&text, "warning:", display.Name(warning))
		}
	}
	return display.Wrap(display.Text(text.String()))
}
