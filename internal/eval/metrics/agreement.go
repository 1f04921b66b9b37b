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

// Agree measures how well a system agrees with humans. Each human has a slice of scores that is as long as system.
// NaN is a missing score.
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
		margin := 0.4998 * s.step // This is rsmtool's tolerance.
		s.system = make([]float64, len(system))
		for i, score := range system {
			s.system[i] = min(max(score, opts.Scale.Min-margin), opts.Scale.Max+margin)
		}
	}
	a := s.agree(stats.Indexes(len(system)), opts.Interval)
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
			return fmt.Errorf("human %d has %d scores and the system has %d; use NaN for a missing one",
				i, len(column), len(system))
		}
		if row := slices.IndexFunc(column, func(x float64) bool { return math.IsInf(x, 0) }); row >= 0 {
			return fmt.Errorf("answer %d has an infinite score", row+1)
		}
	}
	return nil
}

// scores is what Agree compares.
type scores struct {
	system []float64
	humans [][]float64
	step   float64
}

// paired returns those of some rows that the system and the first human both scored.
func (s scores) paired(rows []int) []int { return present(present(rows, s.system), s.humans[0]) }

// agree measures some rows. It finds the interval of the QWK only if withInterval is set.
func (s scores) agree(rows []int, withInterval bool) Agreement {
	paired := s.paired(rows)
	human := stats.Pick(s.humans[0], paired)
	system := stats.Pick(s.system, paired)
	humanPoints := points(human, s.step)
	systemPoints := points(system, s.step)
	exact := Value(shareWithin(humanPoints, systemPoints, 0))
	a := Agreement{
		N:           len(paired),
		QWK:         Value(QWK(human, system)),
		QWKLow:      Value(math.NaN()),
		QWKHigh:     Value(math.NaN()),
		SMD:         Value(ratio(mean(system)-mean(human), sd(human))),
		Correlation: Value(correlation(human, system)),
		RMSE:        Value(ratio(floats.Distance(human, system, 2), math.Sqrt(float64(len(human))))),
		HumanMean:   Value(mean(human)),
		HumanSD:     Value(sd(human)),
		SystemMean:  Value(mean(system)),
		SystemSD:    Value(sd(system)),
		Step:        Value(s.step),
		Accuracy:    exact,
		Exact:       exact,
		Adjacent:    Value(shareWithin(humanPoints, systemPoints, 1)),
		Kappa:       Value(kappa(humanPoints, systemPoints)),
		MacroF1:     Value(macroF1(humanPoints, systemPoints)),
		Confusion:   confusion(humanPoints, systemPoints, s.step),
		PRMSE:       Value(prmse(s.ratings(rows))),
	}
	if withInterval {
		interval := bootstrapRows(len(paired), func(sample []int) float64 {
			return QWK(stats.Pick(human, sample), stats.Pick(system, sample))
		})
		a.QWKLow, a.QWKHigh = interval.Within(-1, 1).ends()
	}
	s.addHumanAgreement(&a, paired)
	return a
}

// addHumanAgreement compares the first two humans, on those of some rows that the second scored too.
func (s scores) addHumanAgreement(a *Agreement, rows []int) {
	var first, second []float64
	if len(s.humans) > 1 {
		doubleScored := present(rows, s.humans[1])
		first = stats.Pick(s.humans[0], doubleScored)
		second = stats.Pick(s.humans[1], doubleScored)
	}
	firstPoints := points(first, s.step)
	secondPoints := points(second, s.step)
	pooledSD := math.Sqrt((square(sd(first)) + square(sd(second))) / 2)
	a.DoubleScored = len(second)
	a.HumanQWK = Value(QWK(first, second))
	a.HumanExact = Value(shareWithin(firstPoints, secondPoints, 0))
	a.HumanKappa = Value(kappa(firstPoints, secondPoints))
	a.HumanSMD = Value(ratio(mean(second)-mean(first), pooledSD))
	a.Degradation = a.QWK - a.HumanQWK
}

// bootstrapRows is [Bootstrap] for n rows that are each drawn alone.
func bootstrapRows(n int, statistic func(sample []int) float64) Interval {
	return Bootstrap(make([]string, n), 0, statistic)
}

// ratings returns the human scores and the system's score of each row that has both.
func (s scores) ratings(rows []int) (ratings [][]float64, system []float64) {
	for _, row := range present(rows, s.system) {
		var given []float64
		for _, human := range s.humans {
			if !math.IsNaN(human[row]) {
				given = append(given, human[row])
			}
		}
		if given != nil {
			ratings = append(ratings, given)
			system = append(system, s.system[row])
		}
	}
	return ratings, system
}

// byGroup measures each group of each way of grouping.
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
		groups[name] = s.group(rows, everyone)
	}
	return groups
}

// group measures some rows. Its DSM standardises scores by the means and deviations of everyone.
func (s scores) group(rows []int, everyone Agreement) Group {
	var gaps []float64
	for _, row := range s.paired(rows) {
		systemZ := ratio(s.system[row]-float64(everyone.SystemMean), float64(everyone.SystemSD))
		humanZ := ratio(s.humans[0][row]-float64(everyone.HumanMean), float64(everyone.HumanSD))
		gaps = append(gaps, systemZ-humanZ)
	}
	g := Group{Agreement: s.agree(rows, true), DSM: Value(mean(gaps))}
	interval := bootstrapRows(len(gaps), func(sample []int) float64 { return mean(stats.Pick(gaps, sample)) })
	g.DSMLow, g.DSMHigh = interval.ends()
	return g
}

// present returns those of rows in which column has a score.
func present(rows []int, column []float64) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(column[row]) })
}
