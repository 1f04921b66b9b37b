package sciedbert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// fold is one division of the answers. Only cross-validation has more than one.
type fold struct {
	splitter
	// name is empty unless there are several.
	name                    string
	train, validation, test []Scored
}

// label tells a stage of this fold from the same stage of another.
func (f fold) label(stage string) string {
	if f.name == "" {
		return stage
	}
	return stage + "-fold-" + f.name
}

// labelled returns the answers that the fold may learn from.
func (f fold) labelled() []Scored { return slices.Concat(f.train, f.validation) }

// mayStop reports whether an answer is in the half of the validation answers that early stopping may use.
func (f fold) mayStop(a Scored) bool { return f.position(a, "stopping") < 0.5 }

// folds divides the data. The outcome depends only on the data, the seed, the split and
// the share of labels, so arms that differ in anything else are compared on the same answers.
func (c Config) folds(d Data) []fold {
	s := splitter{Splitter: method.Splitter{Seed: c.Seed}, by: c.Split.By}
	folds := c.holdOutTests(s, d)
	for i := range folds {
		f := &folds[i]
		f.splitter = s
		firstUnused := s.quantile(f.train, "labels", c.Finetune.Labels)
		used, _ := s.divide(f.train, "labels", firstUnused, 1)
		f.train, f.validation = s.setAsideValidation(used, c.Split.Validation)
	}
	return folds
}

// holdOutTests returns folds that have their test answers, and all the others as training answers.
func (c Config) holdOutTests(s splitter, d Data) []fold {
	const defaultShare = 0.2
	if n := c.Split.Folds; n > 0 {
		folds := make([]fold, n)
		for i := range folds {
			train, test := s.divide(d.Train, "test", float64(i)/float64(n), float64(i+1)/float64(n))
			folds[i] = fold{name: strconv.Itoa(i + 1), train: train, test: test}
		}
		return folds
	}
	if len(d.Test) > 0 || c.Split.Untested {
		return []fold{{train: d.Train, test: d.Test}}
	}
	train, test := s.divide(d.Train, "test", 0, cmp.Or(c.Split.Test, defaultShare))
	return []fold{{train: train, test: test}}
}

// splitter places answers by their units.
type splitter struct {
	method.Splitter
	// by is as in [Split].
	by string
}

// unit names some answers that are held out together. A field that doesn't matter to the split is empty.
type unit struct {
	question string
	// within is the student, or the answer's words.
	within string
}

// unitOf returns what an answer is held out together with.
func (s splitter) unitOf(a Scored) unit {
	switch s.by {
	case SplitByStudent:
		return unit{within: a.Student}
	case SplitByItem:
		return unit{question: a.question()}
	}
	return unit{question: a.question(), within: answers.NormalizeText(a.Text)}
}

// byWording reports whether the units are answers that have the same words.
func (s splitter) byWording() bool { return s.by != SplitByStudent && s.by != SplitByItem }

// position is an answer's place, from 0 up to 1, in the split that has this purpose.
func (s splitter) position(a Scored, purpose string) float64 {
	u := s.unitOf(a)
	return s.Position(purpose, strconv.Quote(u.question), u.within)
}

// quantile returns the position below which a share of some answers lie.
func (s splitter) quantile(scored []Scored, purpose string, share float64) float64 {
	positions := []float64{1}
	for _, a := range scored {
		positions = append(positions, s.position(a, purpose))
	}
	slices.Sort(positions)
	return positions[int(math.Round(share*float64(len(scored))))]
}

// divide takes the answers whose position is from low up to high. Both results are in the order of the input.
// Something is always kept to learn from: one unit of each item, or if items are the units, one of those.
func (s splitter) divide(scored []Scored, purpose string, low, high float64) (kept, taken []Scored) {
	positions := make([]float64, len(scored))
	families := map[string][]int{}
	for i, a := range scored {
		positions[i] = s.position(a, purpose)
		families[s.family(a.Item)] = append(families[s.family(a.Item)], i)
	}
	// spared has the positions of the units that are kept although they lie in the range.
	spared := map[float64]bool{}
	isKept := func(i int) bool { return positions[i] < low || positions[i] >= high || spared[positions[i]] }
	for _, family := range slices.Sorted(maps.Keys(families)) {
		if rows := families[family]; !slices.ContainsFunc(rows, isKept) {
			spared[slices.Min(stats.Pick(positions, rows))] = true
		}
	}
	for i, a := range scored {
		if isKept(i) {
			kept = append(kept, a)
		} else {
			taken = append(taken, a)
		}
	}
	return kept, taken
}

// setAsideValidation takes a share of some answers for validation. It leaves in training
// any one wording that would fill the validation set alone, since that would calibrate nothing.
func (s splitter) setAsideValidation(scored []Scored, share float64) (train, validation []Scored) {
	train, taken := s.divide(scored, "validation", 0, share)
	if !s.byWording() {
		return train, taken
	}
	copies := lists.GroupBy(taken, s.unitOf)
	wanted := max(1, share*float64(len(scored)))
	for _, a := range taken {
		if float64(len(copies[s.unitOf(a)])) > wanted {
			train = append(train, a)
		} else {
			validation = append(validation, a)
		}
	}
	return train, validation
}

// family names the items that are learned as one, with the same scale and n-grams.
// Each item is a family by itself, unless items are held out: then all are one family.
func (s splitter) family(item string) string {
	if s.by == SplitByItem {
		return ""
	}
	return item
}

func (s splitter) byFamily(scored []Scored) map[string][]Scored {
	return lists.GroupBy(scored, func(a Scored) string { return s.family(a.Item) })
}
