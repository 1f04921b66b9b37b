package sciedbert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/seed"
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

// mayStop is true of the half of the validation answers that early stopping may use.
func (f fold) mayStop(a Scored) bool { return f.position(a, "stopping") < 0.5 }

// folds divides the data. The outcome depends only on the data, the seed, the split and
// the share of labels, so arms that differ in anything else are compared on the same answers.
func (c Config) folds(d Data) []fold {
	s := splitter{seed: c.Seed, by: c.Split.By}
	folds := []fold{{train: d.Train, test: d.Test}}
	if n := c.Split.Folds; n > 0 {
		folds = make([]fold, n)
		for i := range folds {
			folds[i].name = strconv.Itoa(i + 1)
			folds[i].train, folds[i].test = s.divide(d.Train, "test", float64(i)/float64(n), float64(i+1)/float64(n))
		}
	} else if len(d.Test) == 0 && !c.Split.Untested {
		folds[0].train, folds[0].test = s.divide(d.Train, "test", 0, cmp.Or(c.Split.Test, 0.2))
	}
	for i := range folds {
		f := &folds[i]
		f.splitter = s
		f.train, _ = s.divide(f.train, "labels", s.quantile(f.train, "labels", c.Finetune.Labels), 1)
		f.train, f.validation = s.setAsideValidation(f.train, c.Split.Validation)
	}
	return folds
}

// splitter places answers by a hash. It never reads a score, so a held-out score says nothing of the others.
type splitter struct {
	seed uint64
	by   string
}

// unit names what an answer is held out together with.
func (s splitter) unit(a Scored) [2]string {
	switch s.by {
	case splitByStudent:
		return [2]string{"", a.Student}
	case splitByItem:
		return [2]string{question(a), ""}
	}
	return [2]string{question(a), sameWords(a.Text)}
}

// position is an answer's place, from 0 up to 1, in the split that has this purpose.
func (s splitter) position(a Scored, purpose string) float64 {
	unit := s.unit(a)
	return seed.Uniform(s.seed, purpose, strconv.Quote(unit[0]), unit[1])
}

// quantile returns the position below which a share of some answers lie.
func (s splitter) quantile(answers []Scored, purpose string, share float64) float64 {
	positions := []float64{1}
	for _, a := range answers {
		positions = append(positions, s.position(a, purpose))
	}
	slices.Sort(positions)
	return positions[int(math.Round(share*float64(len(answers))))]
}

// divide takes the answers whose position is from low up to high. Both results are in the order of the input.
// Something is always kept to learn from: one unit of each item, or if items are the units, one of those.
func (s splitter) divide(answers []Scored, purpose string, low, high float64) (kept, taken []Scored) {
	positions, families := make([]float64, len(answers)), map[string][]int{}
	for i, a := range answers {
		positions[i] = s.position(a, purpose)
		families[s.family(a.Item)] = append(families[s.family(a.Item)], i)
	}
	spared := map[float64]bool{}
	isKept := func(i int) bool { return positions[i] < low || positions[i] >= high || spared[positions[i]] }
	for _, family := range slices.Sorted(maps.Keys(families)) {
		if rows := families[family]; !slices.ContainsFunc(rows, isKept) {
			spared[slices.Min(stats.Pick(positions, rows))] = true
		}
	}
	for i, a := range answers {
		if isKept(i) {
			kept = append(kept, a)
		} else {
			taken = append(taken, a)
		}
	}
	return kept, taken
}

// setAsideValidation leaves in training any one wording that would fill the validation set alone, since it would calibrate nothing.
func (s splitter) setAsideValidation(answers []Scored, share float64) (train, validation []Scored) {
	train, taken := s.divide(answers, "validation", 0, share)
	copies := map[[2]string]float64{}
	for _, a := range taken {
		copies[s.unit(a)]++
	}
	byWording := s.by != splitByStudent && s.by != splitByItem
	for _, a := range taken {
		if byWording && copies[s.unit(a)] > max(1, share*float64(len(answers))) {
			train = append(train, a)
		} else {
			validation = append(validation, a)
		}
	}
	return train, validation
}

// family names the answers that an item learns from: its own, or if items are held out, all.
func (s splitter) family(item string) string {
	if s.by == splitByItem {
		return ""
	}
	return item
}

func (s splitter) byFamily(answers []Scored) map[string][]Scored {
	grouped := map[string][]Scored{}
	for _, a := range answers {
		grouped[s.family(a.Item)] = append(grouped[s.family(a.Item)], a)
	}
	return grouped
}

func byItem(answers []Scored) map[string][]Scored { return splitter{}.byFamily(answers) }
