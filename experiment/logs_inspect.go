package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/message"
)

func (p *logPipeline) check(ctx context.Context) (*armInspection, error) {
	o, err := dpa.Check(ctx, p.data.Data, p.config(0))
	if err != nil {
		return nil, err
	}
	return &armInspection{
		Tables:   p.data.tables,
		Overview: overview{logs: &o},
		facts:    append(messagesOf(p.facts(o)), p.exampleOfAbsent()...),
		warnings: messagesOf(p.warnings(o)),
		work:     p.work(o),
	}, nil
}

func (p *logPipeline) facts(o dpa.Overview) []string {
	facts := []string{
		"Features: " + strings.Join(o.Features, ", "),
		fmt.Sprintf("Pre-training may read %d interactions of %d students.", o.Interactions, o.Histories),
	}
	if o.Scores > 0 {
		folds := strings.Join(o.Folds, ", ")
		fact := fmt.Sprintf("%d scores of %d students are learned from, in folds %s.", o.Scores, o.Students, folds)
		facts = append(facts, fact)
	}
	if o.Cuts > 0 {
		facts = append(facts, fmt.Sprintf("They are also learned at %d earlier moments.", o.Cuts))
	}
	if o.Cohort > 0 {
		facts = append(facts, fmt.Sprintf("%d scores of the test cohort only test the model.", o.Cohort))
	}
	if o.Forward != "" {
		facts = append(facts, "The scores span several terms, so a second model learns without the latest, "+
			o.Forward+", and is tested on it.")
	}
	if o.NextAnswer {
		facts = append(facts, "The model learns to predict the next answer.")
	} else if o.Scores == 0 {
		facts = append(facts, "There are no scores, so the run only pre-trains.")
	}
	return facts
}

// exampleOfAbsent names a scored student who is not in the log, if there is one, since their id may be misspelled.
func (p *logPipeline) exampleOfAbsent() []message.Message {
	inLog := map[string]bool{}
	for _, student := range p.data.Log.Students() {
		inLog[student] = true
	}
	i := slices.IndexFunc(p.data.Scores, func(s dpa.Score) bool { return !inLog[s.Student] })
	if i < 0 {
		return nil
	}
	const fact = "Some scored students are not in the log, such as %q."
	return []message.Message{message.New(fact, message.Private(p.data.Scores[i].Student))}
}

func (p *logPipeline) warnings(o dpa.Overview) []string {
	warnings := p.arm.unusedKeys(p.Data.UnusedForLogs())
	for _, name := range slices.Sorted(maps.Keys(p.Data.Features)) {
		if !slices.Contains(o.Features, name) {
			const reason = "it has no values before the tests, or none that enough students share"
			warnings = append(warnings, "the feature "+name+" is not used: "+reason)
		}
	}
	return append(warnings, o.Warnings...)
}

func (p *logPipeline) work(o dpa.Overview) map[string]float64 {
	pretraining := jsonKey(p.Data, p.Seed, p.Preset, p.Model, p.Stages)
	return map[string]float64{pretraining: o.PretrainTokens, jsonKey(p): o.FinetuneTokens}
}
