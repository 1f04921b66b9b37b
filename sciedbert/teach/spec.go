package teach

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/method"
)

// Spec is a question as its teacher wrote it.
type Spec struct {
	Wording string `json:"wording"`
	// References are model answers, each of which would get full credit.
	References []string `json:"references"`
	// Scale has the marks that can be given, unless those are Labels.
	Scale Scale `json:"scale,omitzero"`
	// Labels are marks that have no order. A reference has the one named "correct" or "right", or else the one that is
	// given to the answers most like it.
	Labels []string `json:"labels,omitempty"`
	// Markup is "none" if the tags in its texts were typed. By default, HTML is read as the words that it shows.
	Markup string `json:"markup,omitempty"`
}

// Scale is the marks from Low to High. A Step of zero is 1.
type Scale struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Step float64 `json:"step,omitempty"`
}

// The limits of a question. A text's is in bytes, and mostBytes is of all the answers with their ids.
const (
	mostAnswers    = 10_000
	mostBytes      = 16 << 20
	mostLevels     = 101
	mostReferences = 10
	longestID      = 256
	longestAnswer  = 50_000
	longestWording = 10_000
	// Each word piece of a reference is an idea, so references are kept short.
	longestReference = 2000
)

// check returns the levels of a spec that is valid.
func (s Spec) check() (method.Scale, error) {
	if err := richtext.CheckMarkup(s.Markup); err != nil {
		return method.Scale{}, invalid("the markup %v", err)
	}
	if len(s.References) > mostReferences {
		return method.Scale{}, invalid("%d references are over the limit of %d", len(s.References), mostReferences)
	}
	err := checkText("the wording", s.Wording, longestWording)
	for _, reference := range s.References {
		err = cmp.Or(err, checkText("a reference", reference, longestReference))
	}
	switch {
	case err != nil:
		return method.Scale{}, err
	case len(s.Labels) == 0:
		return s.Scale.levels()
	case s.Scale != Scale{}:
		return method.Scale{}, invalid("a question has a scale or labels, and not both")
	}
	return method.Scale{Levels: slices.Clone(s.Labels)}, checkLabels(s.Labels)
}

func (s Scale) levels() (levels method.Scale, err error) {
	step := cmp.Or(s.Step, 1)
	steps := method.DropRoundingError((s.High - s.Low) / step)
	switch {
	case !(s.High > s.Low && step > 0):
		return levels, invalid("a question needs labels, or a scale that rises, such as one from 0 to 2")
	case !(steps < mostLevels):
		return levels, invalid("the scale has over %d marks; give it a larger step", mostLevels)
	case steps != math.Round(steps) || steps == 0:
		return levels, invalid("steps of %g don't lead from %g to %g", step, s.Low, s.High)
	}
	return method.ScaleOf(floats.Span(make([]float64, int(steps)+1), s.Low, s.High)), nil
}

func checkLabels(labels []string) error {
	if len(labels) < 2 || len(labels) > mostLevels {
		return invalid("a question needs from 2 to %d labels, not %d", mostLevels, len(labels))
	}
	for i, label := range labels {
		_, isNumber := method.ParseScore(label)
		switch {
		case label == "" || label != strings.TrimSpace(label):
			return invalid("the label %.40q is blank, or has a space at its start or end", label)
		case isNumber:
			return invalid("the label %.40q is a number; give a scale instead", label)
		case slices.Contains(labels[:i], label):
			return invalid("the label %.40q is there twice", label)
		}
		if err := checkText("a label", label, longestID); err != nil {
			return err
		}
	}
	return nil
}

func checkText(what, text string, longest int) error {
	switch {
	case len(text) > longest:
		return invalid("%s has %d bytes, which is over the limit of %d", what, len(text), longest)
	case !utf8.ValidString(text):
		return invalid("%s is not in UTF-8", what)
	}
	return nil
}

func (s Spec) clone() Spec {
	s.References = slices.Clone(s.References)
	s.Labels = slices.Clone(s.Labels)
	return s
}

// context returns an answer with no text, as it is read.
func (s Spec) context() answers.Answer {
	return answers.Plain(
		answers.Answer{Question: s.Wording, Reference: answers.JoinReferences(s.References...)},
		s.Markup,
	)
}

// canonical spells a mark as its level is spelled.
func canonical(mark string) string {
	mark = strings.TrimSpace(mark)
	if x, isNumber := method.ParseScore(mark); isNumber {
		return method.FormatScore(x)
	}
	return mark
}

// extremeLabels returns the label for full credit, and the one for none. Either may be empty.
func extremeLabels(it *answers.Item, scored []answers.Scored) (best, worst string) {
	named := func(names ...string) string {
		for _, label := range it.Levels {
			if slices.Contains(names, strings.ToLower(label)) {
				return label
			}
		}
		return ""
	}
	if best = named("correct", "right"); best != "" {
		return best, named("incorrect", "wrong")
	}
	return answers.ExtremeLabels(it.Levels, scored)
}
