package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// IsOfAnswers reports whether a table is of written answers, and not of students' results.
func IsOfAnswers(t heldout.Table) bool {
	if len(t.Targets) > 0 {
		return isOfAnswers(t.Targets[0])
	}
	return slices.ContainsFunc(t.Cases, func(c heldout.Case) bool { return c.Truth.Level != "" })
}

func isOfAnswers(t heldout.Target) bool { return t.Kind == heldout.Levels || t.Kind == heldout.Labels }

// complete checks a table, and returns a copy that lists every target and method. In it each case has a unit, and each
// target a constant guess.
func complete(t heldout.Table, ofAnswers bool) (heldout.Table, error) {
	t.Cases = slices.Clone(t.Cases)
	t.Targets = slices.Clone(t.Targets)
	t.Methods = slices.Clone(t.Methods)
	methods := map[Method]bool{}
	for i, c := range t.Cases {
		if err := check(c, ofAnswers); err != nil {
			return t, fmt.Errorf("case %d %w", i+1, err)
		}
		if c.Unit == "" {
			t.Cases[i].Unit = fmt.Sprint("\x00", i)
		}
		for name := range c.By {
			methods[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		if name != Model && !slices.ContainsFunc(t.Methods, func(m heldout.Method) bool { return m.Name == name }) {
			t.Methods = append(t.Methods, heldout.Method{Name: name})
		}
	}
	scored := lists.Filter(t.Cases, func(c heldout.Case) bool { return !ofAnswers || wasScored(c) })
	byTarget := lists.GroupBy(scored, targetOf)
	for _, name := range slices.Sorted(maps.Keys(byTarget)) {
		if !slices.ContainsFunc(t.Targets, func(listed heldout.Target) bool { return listed.Name == name }) {
			t.Targets = append(t.Targets, describe(name, byTarget[name], ofAnswers))
		}
	}
	for _, target := range t.Targets {
		if err := checkTarget(target, byTarget[target.Name], ofAnswers); err != nil {
			return t, fmt.Errorf("target %q %w", target.Name, err)
		}
	}
	if len(withRole(t.Methods, heldout.Constant)) == 0 && len(t.Cases) > 0 {
		addConstant(&t, byTarget, ofAnswers)
	}
	return t, nil
}

func targetOf(c heldout.Case) string { return c.Target }

func wasScored(c heldout.Case) bool { return c.Model().Level != "" }

func check(c heldout.Case, ofAnswers bool) error {
	if _, ok := c.By[Model]; !ok {
		return fmt.Errorf("has no prediction by %q", Model)
	}
	if ofAnswers != (c.Truth.Level != "") {
		return errors.New("is unlike the others: the truth of an answer has a Level, and that of a student has none")
	}
	sum := c.Truth.Value
	for _, p := range c.By {
		sum += p.Value
	}
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("has a value that is not a finite number")
	}
	return nil
}

// checkTarget takes the cases of a target that the model predicted.
func checkTarget(t heldout.Target, cases []heldout.Case, ofAnswers bool) error {
	isProbability := t.Kind == heldout.YesNo || t.Kind == heldout.NextAnswer
	switch {
	case ofAnswers && (!isOfAnswers(t) || len(t.Levels) == 0):
		return errors.New("is of answers, so it needs its Levels, and Levels or Labels as its Kind")
	case !ofAnswers && t.Kind != heldout.Number && !isProbability:
		return fmt.Errorf("is of students' results, so its Kind can't be %q", t.Kind)
	case !ofAnswers && len(cases) == 0:
		return errors.New("has no cases")
	case isProbability && slices.ContainsFunc(cases, isNoProbability):
		return errors.New("has a value that is not from 0 to 1")
	}
	differs := func(c heldout.Case) bool { return len(c.By) != len(cases[0].By) }
	if !ofAnswers && slices.ContainsFunc(cases, differs) {
		return errors.New("has a case that only some of its methods predicted")
	}
	return nil
}

func isNoProbability(c heldout.Case) bool {
	return min(c.Truth.Value, c.Model().Value) < 0 || max(c.Truth.Value, c.Model().Value) > 1
}

// describe infers a target from its cases.
func describe(name string, cases []heldout.Case, ofAnswers bool) heldout.Target {
	if !ofAnswers {
		isNumber := func(c heldout.Case) bool { return c.Truth.Value != 0 && c.Truth.Value != 1 || isNoProbability(c) }
		if slices.ContainsFunc(cases, isNumber) {
			return heldout.Target{Name: name, Kind: heldout.Number}
		}
		return heldout.Target{Name: name, Kind: heldout.YesNo}
	}
	t := heldout.Target{Name: name, Kind: heldout.Levels}
	t.Levels = slices.Sorted(maps.Keys(lists.GroupBy(cases, func(c heldout.Case) string { return c.Truth.Level })))
	if slices.ContainsFunc(t.Levels, func(level string) bool { return math.IsNaN(numberOf(level)) }) {
		t.Kind = heldout.Labels
		return t
	}
	slices.SortFunc(t.Levels, func(a, b string) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	return t
}

// numberOf returns NaN for a score that is no number.
func numberOf(score string) float64 {
	if x, ok := method.ParseScore(score); ok {
		return x
	}
	return math.NaN()
}

// addConstant adds the best constant guess for each target. It has seen the truth, so it errs against the model.
func addConstant(t *heldout.Table, byTarget map[string][]heldout.Case, ofAnswers bool) {
	constant := heldout.Method{Name: "constant", About: "the best single guess for these cases", Role: heldout.Constant}
	t.Methods = append(t.Methods, constant)
	guesses := map[string]heldout.Label{}
	for name, cases := range byTarget {
		guess := heldout.Label{Value: meanOf(cases, trueScore)}
		if ofAnswers {
			counts := map[string]int{}
			for _, c := range cases {
				counts[c.Truth.Level]++
			}
			guess.Level = stats.Commonest(counts, 1)[0]
		}
		guesses[name] = guess
	}
	for i, c := range t.Cases {
		t.Cases[i].By = maps.Clone(c.By)
		t.Cases[i].By[constant.Name] = heldout.Prediction{Label: guesses[c.Target]}
	}
}

// withRole names the methods that have one of some roles, in the order of the roles.
func withRole(methods []heldout.Method, roles ...heldout.Role) (names []Method) {
	for _, role := range roles {
		for _, m := range methods {
			if m.Role == role {
				names = append(names, m.Name)
			}
		}
	}
	return names
}

// canShip reports whether training can save a baseline in the model's place.
func canShip(methods []heldout.Method, name Method) bool {
	return slices.ContainsFunc(methods, func(m heldout.Method) bool { return m.Name == name && m.CanShip })
}
