package pretrain

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxClasses bounds the layer that a plan can make the trainer allocate.
const maxClasses = 1 << 20

// Check reports the first thing that is wrong with the plan, or with the schema.
func (p Plan) Check(s Schema) error {
	if err := s.Check(); err != nil {
		return err
	}
	if err := p.check(s); err != nil {
		return fmt.Errorf("plan: %w", err)
	}
	return nil
}

func (p Plan) check(s Schema) error {
	if len(p.Mix) > 0 {
		return p.checkMix(s)
	}
	if err := checkNames(p.Inputs, s.Names()); err != nil {
		return fmt.Errorf("inputs: %w", err)
	}
	if err := checkTower(s, p.Tower); err != nil {
		return err
	}
	if p.Timed && s.Span == 0 {
		return errors.New("it is timed, and the data has no times")
	}
	if p.Generator != nil {
		if err := p.Generator.check(p.Inputs); err != nil {
			return fmt.Errorf("generator: %w", err)
		}
	}
	if len(p.Heads) == 0 {
		return errors.New("it has no heads")
	}
	seen := make(map[string]bool, len(p.Heads))
	for i, h := range p.Heads {
		if h.Name == "" {
			return fmt.Errorf("head %d has no name", i)
		}
		if seen[h.Name] {
			return fmt.Errorf("two heads are named %q", h.Name)
		}
		seen[h.Name] = true
		if err := h.check(s, p); err != nil {
			return fmt.Errorf("head %q: %w", h.Name, err)
		}
	}
	return nil
}

func (p Plan) checkMix(s Schema) error {
	for i, term := range p.Mix {
		if term.Name == "" || hasTerm(p.Mix[:i], term.Name) {
			return fmt.Errorf("term %d of the mix needs a name of its own", i+1)
		}
		if err := term.check(s, p.Mix[0]); err != nil {
			return fmt.Errorf("term %s of the mix: %w", term.Name, err)
		}
	}
	if p.Generator != nil || len(p.Heads) > 0 {
		return errors.New("a mix has no generator or heads besides those of its terms")
	}
	want := mixedPlan(s, p.Mix)
	if !slices.Equal(p.Inputs, want.Inputs) || p.Tower != want.Tower || p.Causal != want.Causal ||
		p.Timed != want.Timed {
		return fmt.Errorf("the terms of the mix call for the inputs %v, the %v tower, causal %v and timed %v",
			want.Inputs, want.Tower, want.Causal, want.Timed)
	}
	return nil
}

func (t TermPlan) check(s Schema, first TermPlan) error {
	if err := checkWeight(t.Weight); err != nil {
		return err
	}
	if len(t.Plan.Mix) > 0 {
		return errors.New("it is a mix itself; list its terms in its place")
	}
	if t.Plan.Tower != first.Plan.Tower {
		return fmt.Errorf("it trains the %v tower and %s the %v one, but a mix trains one encoder",
			t.Plan.Tower, first.Name, first.Plan.Tower)
	}
	return t.Plan.check(s)
}

// checkNames checks that names is a set, not empty, drawn from known.
func checkNames(names, known []string) error {
	if len(names) == 0 {
		return errors.New("no feature is named")
	}
	for i, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
		if slices.Index(names, name) != i {
			return fmt.Errorf("%q is named twice", name)
		}
	}
	return nil
}

func checkTower(s Schema, t Tower) error {
	if t > Small {
		return fmt.Errorf("the tower is %v", t)
	}
	if t == Small && s.Modality == Text {
		return errors.New("text has only the large tower, which is the checkpoint itself")
	}
	return nil
}

func checkWeight(w float64) error {
	if !finite(w) || w <= 0 {
		return fmt.Errorf("its weight is %v; it must be above 0, and is usually 1", w)
	}
	return nil
}

func (g Generator) check(inputs []string) error {
	if err := checkNames(g.Features, inputs); err != nil {
		return fmt.Errorf("it fills some of the inputs, but %w", err)
	}
	if err := checkWeight(g.Weight); err != nil {
		return err
	}
	return checkShare("tolerance", g.Tolerance)
}

func (h Head) check(s Schema, p Plan) error {
	if err := checkWeight(h.Weight); err != nil {
		return err
	}
	if err := checkShare("hidden", h.Hidden); err != nil {
		return err
	}
	var feature *Feature
	if h.Feature != "" {
		if err := checkNames([]string{h.Feature}, s.Names()); err != nil {
			return fmt.Errorf("its feature %w", err)
		}
		feature = &s.Features[s.Index(h.Feature)]
	}
	switch {
	case h.Kind > Custom:
		return fmt.Errorf("its kind is %d, which this version of edscore can't train", h.Kind)
	case h.Level > PerSequence:
		return fmt.Errorf("its level is %v", h.Level)
	case !h.classifies() && h.Classes != 0:
		return errors.New("only a classify head has classes")
	case h.Kind != Custom && (h.Outputs != 0 || h.Loss != nil):
		return errors.New("only a custom head has outputs and a loss")
	case h.Kind != Contrast && h.Temperature != 0:
		return errors.New("only a contrast head has a temperature")
	case h.Forecast && (h.Level != PerSequence || h.Kind != Regress && h.Kind != Binary):
		return errors.New("only a regress or binary head on whole sequences can be a forecast")
	case !finite(h.Temperature) || h.Temperature < 0:
		return fmt.Errorf("its temperature is %v; it must be above 0, or 0 for the default", h.Temperature)
	}
	return h.checkKind(feature, p)
}

// checkKind applies the rules of the head's own kind. The feature is nil if the head names none.
func (h Head) checkKind(feature *Feature, p Plan) error {
	switch h.Kind {
	case Classify, SoftClassify:
		return h.checkClasses(feature)
	case Custom:
		return h.checkCustom(feature)
	case Regress:
		if feature != nil && feature.Kind != Continuous {
			return fmt.Errorf("a regress head can't predict the categorical feature %q; use classify", h.Feature)
		}
	case Originality:
		if feature != nil {
			return fmt.Errorf("a head of kind %v has no feature", h.Kind)
		}
		if p.Generator == nil {
			return errors.New("an originality head needs a generator")
		}
		if h.Level != PerPosition {
			return errors.New("an originality head works on each position")
		}
	case Contrast, Rank:
		if feature != nil {
			return fmt.Errorf("a head of kind %v has no feature", h.Kind)
		}
		if h.Level != PerSequence {
			return fmt.Errorf("a %v head works on whole sequences", h.Kind)
		}
	}
	return nil
}

func (h Head) checkClasses(feature *Feature) error {
	switch {
	case feature != nil && feature.Kind != Categorical:
		return fmt.Errorf("a classify head can't predict the continuous feature %q; use regress", h.Feature)
	case feature != nil && h.Classes == 0:
		return nil
	case h.Classes < 2 || h.Classes > maxClasses:
		return fmt.Errorf("it has %d classes; give it from 2 to %d, or a feature to be tied to", h.Classes, maxClasses)
	case feature != nil && h.Classes < feature.Size:
		return fmt.Errorf("it has %d classes for the %d values of %q", h.Classes, feature.Size, h.Feature)
	}
	return nil
}

func (h Head) checkCustom(feature *Feature) error {
	switch {
	case h.Loss == nil:
		return errors.New("a custom head needs a loss")
	case h.Outputs == 0 && feature != nil && feature.Kind == Categorical:
		return nil
	case h.Outputs < 1 || h.Outputs > maxClasses:
		return fmt.Errorf("it has %d outputs; give it from 1 to %d, or a categorical feature to be tied to",
			h.Outputs, maxClasses)
	}
	return nil
}
