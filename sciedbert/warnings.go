package sciedbert

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

const (
	// An item needs fewAnswers, and each of its scores rareLevel, or else it gets a warning.
	fewAnswers = 20
	rareLevel  = 3
	// minNewItems is the number of held-out questions below which calibration follows their own difficulty.
	minNewItems = 5
	// manyBytes of fine-tuned encoders call for a shared one.
	manyBytes = 3e9
)

// warnAbout says what in the data will make a result worse, or look better, than the user expects.
func (p *plan) warnAbout(f foldPlan) {
	if !p.holdsOutItems() { // Otherwise no item learns alone.
		p.warnAboutThinItems(f)
	}
	p.warnAboutQuantities(f.model)
	p.warnAboutTestScores(f)
	p.warnAboutOverlap(f)
	p.warnAboutIdleSettings(f)
	p.warnAboutCalibration(f)
	p.warnAboutGuards(f.model)
	p.warnAboutLength(f)
	p.warnAboutDisputes(f)
	p.warnAboutSize(f.model)
}

// warnList gives one warning about a list of things, unless that is empty. It names only the first few.
func (p *plan) warnList(message string, names []string) {
	const shown = 5
	var distinct []string
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			distinct = append(distinct, name)
		}
	}
	if len(distinct) > shown {
		p.Warn("%s %s and %d more", message, strings.Join(distinct[:shown], ", "), len(distinct)-shown)
	} else if len(distinct) > 0 {
		p.Warn("%s %s", message, strings.Join(distinct, ", "))
	}
}

// warnAboutThinItems finds the items and the scores that have too few training answers to learn.
func (p *plan) warnAboutThinItems(f foldPlan) {
	var single, few, rare []string
	ofItem := byItem(f.labelled())
	for _, it := range f.model.Items {
		own := ofItem[it.Name]
		ofLevel := lists.GroupBy(own, func(a Scored) int { return it.Level(a.Score) })
		switch {
		case len(ofLevel) == 1:
			single = append(single, it.String())
		case len(own) < fewAnswers:
			few = append(few, fmt.Sprintf("%s (%d)", it, len(own)))
		default:
			for level, name := range it.Levels {
				if count := len(ofLevel[level]); count > 0 && count < rareLevel {
					rare = append(rare, fmt.Sprintf("%s of %s", name, it))
				}
			}
		}
	}
	p.warnList("every training answer has the same score, so there is nothing to learn, for", single)
	p.warnList(fmt.Sprintf("fewer than %d training answers are too few to trust the scores of", fewAnswers), few)
	p.warnList(fmt.Sprintf("fewer than %d training answers are too few to learn the score", rareLevel), rare)
}

func (p *plan) warnAboutQuantities(m *answers.Model) {
	var quantities []string
	for _, it := range m.Items {
		if it.Resolution > 0 {
			quantities = append(quantities, fmt.Sprintf("%s (%s)", it, strings.Join(it.Levels, ", ")))
		}
	}
	p.warnList("the scores are learned as a quantity, "+
		"and exact agreement and confidence go by the nearest of a few levels, for", quantities)
}

// warnAboutTestScores finds the test answers that can't be scored, or can't be got right.
func (p *plan) warnAboutTestScores(f foldPlan) {
	type familyScore struct{ family, score string }
	trained := map[familyScore]bool{}
	for _, a := range f.labelled() {
		trained[familyScore{f.family(a.Item), canonical(a.Score)}] = true
	}
	var unknown, unlearned []string
	for _, a := range f.test {
		it := f.model.ItemFor(a.Answer)
		switch {
		case it == nil:
			unknown = append(unknown, fmt.Sprintf("item %q", a.Item))
		case it.Resolution > 0:
			// A quantity can be predicted anywhere along its scale.
		case it == f.model.NewItem:
			if !slices.Contains(it.Levels, canonical(a.Score)) {
				unlearned = append(unlearned, fmt.Sprintf("%s of item %q", a.Score, a.Item))
			}
		case !trained[familyScore{f.family(it.Name), canonical(a.Score)}]:
			unlearned = append(unlearned, fmt.Sprintf("%s of %s", a.Score, it))
		}
	}
	p.warnList("there are test answers but no training answers, so no results, for", unknown)
	p.warnList("test answers have a score that no training answer has, so the model can't have learned it:", unlearned)
}

// canonical gives each number one spelling, and leaves a label as it is.
func canonical(score string) string {
	if x, ok := method.ParseScore(score); ok {
		return method.FormatScore(x)
	}
	return score
}

// warnAboutOverlap counts the test answers that aren't truly held out.
func (p *plan) warnAboutOverlap(f foldPlan) {
	trained := lists.GroupBy(f.labelled(), f.unitOf)
	overlap := 0
	for _, a := range f.test {
		if trained[f.unitOf(a)] != nil {
			overlap++
		}
	}
	if overlap == 0 {
		return
	}
	if f.byWording() {
		p.Warn("test answers with the same text as a training answer to their item: %d of %d", overlap, len(f.test))
	} else {
		p.Warn("test answers whose %s is also in the training data, which split.by should prevent: %d of %d",
			f.by, overlap, len(f.test))
	}
}

// warnAboutIdleSettings finds the settings that apply to nothing.
func (p *plan) warnAboutIdleSettings(f foldPlan) {
	ofItem := byItem(f.labelled())
	var idle []string
	for _, name := range slices.Sorted(maps.Keys(p.Scales)) {
		if ofItem[name] == nil {
			idle = append(idle, strconv.Quote(name))
		}
	}
	p.warnList("no training answer is to an item that data.scales names:", idle)
	hasLabels := slices.ContainsFunc(f.model.Items, func(it *answers.Item) bool { return !it.Numeric() })
	if len(p.Finetune.Order) > 0 && !hasLabels {
		p.Warn("finetune.order is not used, since every score is a number")
	}
}

func (p *plan) warnAboutCalibration(f foldPlan) {
	calibrating, name := f.labelled(), "scored"
	if p.needs(method.Network) {
		calibrating, name = f.validation, "validation"
	}
	if n := len(calibrating); n < minValidation {
		p.Warn("the %s answers are too few (%d) to calibrate confidence or to choose which answers to review",
			name, n)
	}
	if f.newItems == nil {
		return
	}
	if n := len(byItem(f.newItems.validation)); n < minNewItems {
		p.Warn("confidence on new questions is calibrated on too few held-out ones (%d) to trust; "+
			"train on more questions", n)
	}
}

func (p *plan) warnAboutLength(f foldPlan) {
	tooLong := 0
	for _, a := range slices.Concat(f.labelled(), f.test) {
		it := f.model.ItemFor(a.Answer)
		if it == nil {
			continue
		}
		if s := f.model.Encode(it, a.Answer); s.PiecesRead() < s.Pieces {
			tooLong++
		}
	}
	switch {
	case tooLong > 0 && p.needs(method.Network):
		p.Warn("answers that don't fit in model.max_length (%d word pieces), "+
			"of which the network reads only the start: %d", f.model.MaxLength, tooLong)
	case tooLong > 0:
		p.Warn("answers of over %d word pieces, of which only the start is read: %d", answers.MostPieces, tooLong)
	}
}

// warnAboutDisputes counts the texts that were given different scores for the same question and reference.
func (p *plan) warnAboutDisputes(f foldPlan) {
	inputOf := func(a Scored) Answer {
		a.Text = answers.NormalizeText(a.Text)
		return a.Answer
	}
	disputed := 0
	for input, alike := range lists.GroupBy(f.labelled(), inputOf) {
		it := f.model.Find(input.Item)
		if slices.ContainsFunc(alike, func(a Scored) bool { return it.Level(a.Score) != it.Level(alike[0].Score) }) {
			disputed++
		}
	}
	if disputed > 0 {
		p.Warn("texts that have different scores in the training answers to one item: %d", disputed)
	}
}

func (p *plan) warnAboutSize(m *answers.Model) {
	const bytesPerWeight = 4
	size := 0.0
	for _, array := range p.base.Weights.Encoder {
		size += bytesPerWeight * float64(len(array.Data)*len(m.Outputs))
	}
	if size > manyBytes {
		p.Warn("an encoder for each of %d items takes %.0f GB of memory and of disk; "+
			"finetune.encoder: shared trains one", len(m.Outputs), size/1e9)
	}
}
