package dpa

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
)

const defaultWordingBase = "sentence-transformers/all-MiniLM-L6-v2"

// learnPlacement learns how hard an exercise is from its description, and places those that nobody has answered.
// The weights are those of the regression for the next answer, if there is one.
func (t *trainer) learnPlacement(ctx context.Context, weights map[uint64]float32) error {
	const leastExercises, mostExercises = 20, 2000
	c := t.result.manifest.Curriculum
	described := lists.Filter(t.exercises, logs.IsDescribed)
	students := func(e Exercise) int { return t.answered[names.Clean(e.ID)] }
	rated := lists.Filter(described, func(e Exercise) bool { return students(e) >= minStudents })
	if len(rated) < leastExercises {
		if len(described) > 0 {
			t.notes.Warn("new exercises won't be placed by their descriptions: that takes %d which %d students have "+
				"answered, and there are %d", leastExercises, minStudents, len(rated))
		}
		return nil
	}
	slices.SortStableFunc(rated, func(a, b Exercise) int { return students(b) - students(a) })
	f := &placementFitter{rated: rated[:min(len(rated), mostExercises)]}
	f.chooseFeatures()
	for _, e := range f.rated {
		known, _ := c.Find(names.Clean(e.ID))
		f.ability = append(f.ability, float64(known.Ability.Difficulty))
		f.skill = append(f.skill, float64(known.Skill.Difficulty))
		f.logit = append(f.logit, float64(weights[logs.InterceptKey(logs.Hash(names.Clean(e.ID)))]))
	}
	placement, explained := f.fit(nil, make([][]float64, len(f.rated)))

	var reader *logs.WordingReader
	if slices.ContainsFunc(f.rated, func(e Exercise) bool { return e.Wording != "" }) {
		encoder, err := t.readWordingBase(ctx)
		if err != nil {
			return fmt.Errorf("the encoder for the exercises' wording, which wording_base names: %w", err)
		}
		params := train.NewParams(t.session.Device, 0)
		defer params.Close()
		wording := &logs.Wording{BERT: encoder.Config, Tokenizer: encoder.Tokenizer}
		worded := wording.NewReader(params.Root().From(encoder.Weights.Encoder), params)
		if err := params.Err(); err != nil {
			return err
		}
		readings, err := worded.Read(ctx, f.rated)
		if err != nil {
			return err
		}
		const worthItsSize = 0.02 // The encoder is far larger than the rest of a model.
		if withWording, more := f.fit(wording, readings); more > explained+worthItsSize {
			placement = withWording
			explained = more
			reader = worded
			nn.Put(t.result.weights, logs.WordingName+".", encoder.Weights.Encoder)
		} else {
			t.notes.Warn("the exercises' wording tells nothing more of how hard they are, so the model doesn't read it")
		}
	}
	if explained <= 0 {
		t.notes.Warn("the exercises' descriptions don't tell how hard they are, so a new one counts as a usual one")
		return nil
	}
	t.session.Log.Info(fmt.Sprintf("new exercises: descriptions explain %.0f%% of the variance in difficulty, "+
		"in cross-validation on %d", 100*explained, len(f.rated)))
	c.Placement = placement
	placed, err := c.Place(ctx, reader, t.exercises)
	maps.Copy(c.Exercises, placed)
	return err
}

func (t *trainer) readWordingBase(ctx context.Context) (*pretrained.Encoder, error) {
	dir, err := pretrained.Fetch(ctx, cmp.Or(t.config.WordingBase, defaultWordingBase), t.session.Log)
	if err != nil {
		return nil, err
	}
	return pretrained.Read(dir, nil)
}

// placementFitter has some exercises that many have answered, with what their answers showed.
type placementFitter struct {
	rated                 []Exercise
	ability, skill, logit []float64
	// features has only its inputs.
	features logs.Placement
}

func (f *placementFitter) chooseFeatures() {
	counts := map[string]map[string]int{}
	for _, e := range f.rated {
		f.features.Numbers = lists.AppendNew(f.features.Numbers, slices.Sorted(maps.Keys(e.Numbers))...)
		for feature, value := range e.Categories {
			if counts[feature] == nil {
				counts[feature] = map[string]int{}
			}
			counts[feature][names.Clean(value)]++
		}
	}
	for _, feature := range slices.Sorted(maps.Keys(counts)) {
		delete(counts[feature], "")
		f.features.Levels = append(f.features.Levels, commonestLevels(feature, counts[feature])...)
	}
}

// fit returns a placement, and the share of the variance in difficulty that it explains in cross-validation.
func (f *placementFitter) fit(wording *logs.Wording, readings [][]float64) (*logs.Placement, float64) {
	p := f.features
	p.Wording = wording
	features := len(p.Numbers) + len(p.Levels)
	if features == 0 && wording == nil {
		return nil, 0
	}
	var candidates linear.Candidates
	for i, e := range f.rated {
		candidates.X = append(candidates.X, p.Inputs(e, readings[i]))
		candidates.Units = append(candidates.Units, e.ID)
	}
	candidates.Parts = method.Deal(candidates.Units)
	for _, ofFeatures := range []float64{1, 30} {
		for _, ofWording := range []float64{30, 300, 3000} {
			candidates.Penalties = append(candidates.Penalties, func(input int) float64 {
				if input < features {
					return ofFeatures
				}
				return ofWording
			})
		}
	}
	fitTo := func(y []float64) (linear.Dense, []float64) {
		candidates.Y = y
		return candidates.Average()
	}
	var heldOut []float64
	p.Ability, heldOut = fitTo(f.ability)
	p.Skill, _ = fitTo(f.skill)
	p.Logit, _ = fitTo(f.logit)
	missed := math.Pow(floats.Distance(heldOut, f.ability, 2), 2) / float64(len(heldOut))
	return &p, 1 - missed/max(stat.PopVariance(f.ability, nil), 1e-12)
}
