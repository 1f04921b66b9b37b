package experiment

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/sciedbert"
)

func (p *answerPipeline) check(ctx context.Context) (*armInspection, error) {
	o, err := sciedbert.Check(ctx, p.data.Data, p.config(0))
	if err != nil {
		return nil, err
	}
	// The defaults of these depend on the data, and the run's record has them.
	p.Finetune.Encoder = o.Encoder
	p.Model.Pooling = o.Pooling
	p.Split.By = o.SplitBy
	warnings := append(p.arm.unusedKeys(p.Data.UnusedForAnswers()), o.Warnings...)
	if len(p.Data.Unscored) > 0 && o.Unscored == 0 && len(o.Items) > 0 && len(p.Stages) == 0 {
		warnings = append(warnings, "data.unscored is not used: it needs other answers to the scored items, "+
			"under the same names, and the default preset")
	}
	return &armInspection{
		Tables:   p.data.tables,
		Overview: overview{answers: &o},
		facts:    messagesOf(p.facts(o)),
		warnings: messagesOf(warnings),
		work:     p.work(o),
	}, nil
}

func (p *answerPipeline) facts(o sciedbert.Overview) []string {
	facts := []string{fmt.Sprintf("Base: %s. Text is %s.", cmp.Or(p.Base, p.From), o.Casing)}
	facts = append(facts, finetuningFacts(o)...)
	for _, c := range o.Corpora {
		const fact = "%s reads %d word pieces in %d windows. Test answers found in its corpus: %d."
		facts = append(facts, fmt.Sprintf(fact, c.Stage, c.Pieces, c.Windows, c.Overlap))
	}
	return facts
}

func finetuningFacts(o sciedbert.Overview) []string {
	if len(o.Items) == 0 {
		return []string{"There are no scored answers, so the run only pre-trains, or removes questions."}
	}
	items := fmt.Sprintf("Items: %d. Encoders to fine-tune: %d. Folds: %d.", len(o.Items), o.Encoders, o.Folds)
	if o.Encoder == sciedbert.EncoderFrozen {
		items = fmt.Sprintf("Items: %d, on one frozen encoder. Folds: %d.", len(o.Items), o.Folds)
	}
	counts := fmt.Sprintf("%d answers train, %d validate and %d test.", o.Train, o.Validation, o.Test)
	if o.Encoders == 0 {
		counts = fmt.Sprintf("%d answers train and are cross-validated, and %d test.", o.Train, o.Test)
	}
	facts := []string{items, counts, "Guards against junk are on, but for any that a warning names."}
	if o.SplitBy == sciedbert.SplitByStudent {
		facts = append(facts, "Each student's answers are held out together.")
	}
	if o.Unscored > 0 {
		facts = append(
			facts,
			fmt.Sprintf("%d unscored answers show what recurs, and how widely the scores spread.", o.Unscored),
		)
	}
	if o.Entailment {
		facts = append(facts, "The base keeps its entailment head, and reads each answer before its reference.")
	}
	if o.NewItem != nil {
		levels := strings.Join(o.NewItem.Levels, ", ")
		facts = append(facts, "The model will also score new questions, as one of: "+levels+".")
	}
	return facts
}

func (p *answerPipeline) work(o sciedbert.Overview) map[string]float64 {
	work := map[string]float64{jsonKey(p): o.FinetuneTokens}
	for i, corpus := range o.Corpora {
		stage := jsonKey(p.Data, p.Seed, p.Base, p.Model, p.Split, p.Stages[:i+1])
		work[stage] = corpus.Tokens
	}
	return work
}
