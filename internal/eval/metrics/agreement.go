package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Options adjust Agree. The zero value clips nothing and has no groups.
type Options struct {
	// Scale, if set, clips the system's scores to just under half a step beyond its ends.
	Scale *Scale
	// Step is the distance between score points, which are its multiples. Zero means that of
	// the scale, or else what [InferStep] makes of the first human's scores.
	Step float64
	// Groups has a slice for each way of grouping, which names each answer's group. An empty name is no group.
	Groups [][]string
	// Interval asks for the interval of the overall QWK. A group's QWK always has one.
	Interval bool
}

// Agreement compares a system's scores with the first human's. Shares run from 0 to 1.
type Agreement struct {
	N int `json:"n"` // answers that both scored

	// On scores as given, after any clipping.
	QWK         Value `json:"qwk"`
	QWKLow      Value `json:"qwk_low"` // its 95% bootstrap interval, if the options ask for one
	QWKHigh     Value `json:"qwk_high"`
	SMD         Value `json:"smd"` // the difference in means, in the human's standard deviations
	Correlation Value `json:"correlation"`
	RMSE        Value `json:"rmse"`
	HumanMean   Value `json:"human_mean"`
	HumanSD     Value `json:"human_sd"`
	SystemMean  Value `json:"system_mean"`
	SystemSD    Value `json:"system_sd"`

	// On scores rounded, half to even, to a multiple of Step.
	Step      Value     `json:"step"`
	Accuracy  Value     `json:"accuracy"` // Exact, under the name it has for labels
	Exact     Value     `json:"exact"`
	Adjacent  Value     `json:"adjacent"` // at most one step apart
	Kappa     Value     `json:"kappa"`
	MacroF1   Value     `json:"macro_f1"`
	Confusion Confusion `json:"confusion"`

	// Undefined without a second rating.
	DoubleScored int   `json:"double_scored"` // answers among N that the second human scored
	HumanQWK     Value `json:"human_qwk"`     // the first human against the second
	HumanExact   Value `json:"human_exact"`
	HumanKappa   Value `json:"human_kappa"`
	HumanSMD     Value `json:"human_smd"`
	Degradation  Value `json:"degradation"` // QWK − HumanQWK
	PRMSE        Value `json:"prmse"`       // from every rater, on every answer that has a rating

	Groups map[string]Group `json:"groups,omitempty"`
}

// A Group is the agreement on one group's answers, with 95% bootstrap intervals.
type Group struct {
	Agreement
	// DSM is the group's mean of z(system) − z(human), standardised over everyone.
	// Above zero, the system favours the group.
	DSM     Value `json:"dsm"`
	DSMLow  Value `json:"dsm_low"`
	DSMHigh Value `json:"dsm_high"`
}

// Agree measures how well a system agrees with humans, of whom there is one slice each, as
// long as system. NaN is a missing score.
func Agree(system []float64, humans [][]float64, opts Options) (Agreement, error) {
	if err := check(system, humans, opts); err != nil {
		return Agreement{}, err
	}
	s := scores{system: system, humans: humans, step: opts.Step}
	if s.step == 0 && opts.Scale != nil {
		s.step = opts.Scale.Step
	}
	if s.step == 0 {
		s.step, _ = InferStep(humans[0])
	}
	if opts.Scale != nil {
		margin := 0.4998 * s.step
		s.system = make([]float64, len(system))
		for i, score := range system {
			s.system[i] = min(max(score, opts.Scale.Min-margin), opts.Scale.Max+margin)
		}
	}
	all := make([]int, len(system))
	for i := range all {
		all[i] = i
	}
	a := s.agree(all, opts.Interval)
	a.Groups = s.byGroup(opts.Groups, a)
	return a, nil
}

func check(system []float64, humans [][]float64, opts Options) error {
	switch {
	case len(humans) == 0:
		return errors.New("agreement needs at least one human's scores")
	case slices.ContainsFunc(opts.Groups, func(names []string) bool { return len(names) != len(system) }):
		return fmt.Errorf("the group names don't number %d, as the scores do", len(system))
	case opts.Scale != nil && !(opts.Scale.Min <= opts.Scale.Max):
		return fmt.Errorf("the scale %v to %v must run from low to high", opts.Scale.Min, opts.Scale.Max)
	case opts.Step < 0 || !Value(opts.Step).Defined():
		return fmt.Errorf("the step between scores must be positive, not %v", opts.Step)
	}
	for i, column := range append([][]float64{system}, humans...) {
		if len(column) != len(system) {
			return fmt.Errorf("human %d has %d scores and the system has %d; use NaN for a missing one", i, len(column), len(system))
		}
		if row := slices.IndexFunc(column, func(x float64) bool { return math.IsInf(x, 0) }); row >= 0 {
			return fmt.Errorf("answer %d has an infinite score", row+1)
		}
	}
	return nil
}

type scores struct {
	system []float64
	humans [][]float64
	step   float64
}

func (s scores) agree(rows []int, interval bool) Agreement {
	paired := present(present(rows, s.system), s.humans[0])
	h, m := stats.Pick(s.humans[0], paired), stats.Pick(s.system, paired)
	a := Agreement{
		N:           len(paired),
		QWK:         Value(QWK(h, m)),
		SMD:         Value(ratio(mean(m)-mean(h), sd(h))),
		Correlation: Value(correlation(h, m)),
		RMSE:        Value(ratio(floats.Distance(h, m, 2), math.Sqrt(float64(len(h))))),
		HumanMean:   Value(mean(h)),
		HumanSD:     Value(sd(h)),
		SystemMean:  Value(mean(m)),
		SystemSD:    Value(sd(m)),
		PRMSE:       Value(prmse(s.ratings(rows))),
	}

	a.QWKLow, a.QWKHigh = Value(math.NaN()), Value(math.NaN())
	if interval {
		low, high := Bootstrap(make([]string, len(h)), 0, func(rows []int) float64 { return QWK(stats.Pick(h, rows), stats.Pick(m, rows)) })
		a.QWKLow, a.QWKHigh = Value(low), Value(high)
	}

	hp, mp := points(h, s.step), points(m, s.step)
	a.Exact, a.Adjacent = Value(shareWithin(hp, mp, 0)), Value(shareWithin(hp, mp, 1))
	a.Accuracy, a.Kappa = a.Exact, Value(kappa(hp, mp))
	a.Step, a.MacroF1 = Value(s.step), Value(MacroF1(hp, mp))
	a.Confusion = confusion(hp, mp, s.step)

	var first, second []float64
	if len(s.humans) > 1 {
		double := present(paired, s.humans[1])
		first, second = stats.Pick(s.humans[0], double), stats.Pick(s.humans[1], double)
	}
	a.DoubleScored = len(second)
	a.HumanQWK = Value(QWK(first, second))
	a.HumanExact = Value(shareWithin(points(first, s.step), points(second, s.step), 0))
	a.HumanKappa = Value(kappa(points(first, s.step), points(second, s.step)))
	a.HumanSMD = Value(ratio(mean(second)-mean(first), math.Sqrt((square(sd(first))+square(sd(second)))/2)))
	a.Degradation = a.QWK - a.HumanQWK
	return a
}

// ratings returns the human scores and the system's score of each row that has both.
func (s scores) ratings(rows []int) (ratings [][]float64, m []float64) {
	for _, row := range present(rows, s.system) {
		var given []float64
		for _, human := range s.humans {
			if !math.IsNaN(human[row]) {
				given = append(given, human[row])
			}
		}
		if given != nil {
			ratings, m = append(ratings, given), append(m, s.system[row])
		}
	}
	return ratings, m
}

// byGroup measures each group against the means and deviations of everyone.
func (s scores) byGroup(groupings [][]string, everyone Agreement) map[string]Group {
	members := map[string][]int{}
	for _, names := range groupings {
		for row, name := range names {
			if name != "" {
				members[name] = append(members[name], row)
			}
		}
	}
	if len(members) == 0 {
		return nil
	}
	groups := make(map[string]Group, len(members))
	for name, rows := range members {
		paired := present(present(rows, s.system), s.humans[0])
		h, m := stats.Pick(s.humans[0], paired), stats.Pick(s.system, paired)
		gaps := make([]float64, len(paired))
		for i := range gaps {
			gaps[i] = ratio(m[i]-float64(everyone.SystemMean), float64(everyone.SystemSD)) -
				ratio(h[i]-float64(everyone.HumanMean), float64(everyone.HumanSD))
		}
		low, high := Bootstrap(make([]string, len(paired)), 0, func(rows []int) float64 { return mean(stats.Pick(gaps, rows)) })
		groups[name] = Group{Agreement: s.agree(rows, true), DSM: Value(mean(gaps)), DSMLow: Value(low), DSMHigh: Value(high)}
	}
	return groups
}

// present returns those of rows in which column has a score.
func present(rows []int, column []float64) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(column[row]) })
}
