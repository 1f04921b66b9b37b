package logs

import (
	"strings"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/pretrain"
)

// Estimate is what package predict gives as its own, and describes.
type Estimate struct {
	Value, Low, High float64
	Interactions     int
	Note             string
	Reasons          Reasons
}

// Reasons is a set of the things that can be unusual about a history.
type Reasons uint32

// The reasons. Package predict describes them. Their values are stored by users, so a new one goes last.
const (
	ReasonEmpty Reasons = 1 << iota
	ReasonTooLong
	ReasonShort
	ReasonUnseenExercises
	ReasonUntimed
	ReasonMissingFeatures
	ReasonUnseenParts
)

var reasonNames = []string{
	"empty", "too_long", "short", "unseen_exercises", "untimed", "missing_features", "unseen_parts",
}

// Has reports whether r includes any of the given reasons.
func (r Reasons) Has(reasons Reasons) bool { return r&reasons != 0 }

// String names the reasons, as in "too_long,untimed".
func (r Reasons) String() string { return serving.NameBits(uint32(r), reasonNames) }

// decision is an estimate, with the model's probability that the history runs up to the test.
type decision struct {
	Estimate
	whole float64
}

// decide makes the estimate of a history that has its outputs: the mean of the members' predictions, calibrated.
func (m *Model) decide(e Encoded) decision {
	o := m.Outcomes[e.outcome]
	if frozen := e.outputs[o.networks()]; frozen != nil {
		e.evidence.SetFrozen(frozen, len(o.Forecasts))
	}
	outputs := e.outputs
	var meanValue, meanWhole float64
	for _, member := range o.Members {
		e.evidence.Network = 0
		for k, scaling := range member.Networks {
			e.evidence.Network += scaling.Score(outputs[k][0]) / float64(len(member.Networks))
		}
		outputs = outputs[len(member.Networks):]
		value, whole := member.Predict(e.evidence)
		meanValue += value / float64(len(o.Members))
		meanWhole += whole / float64(len(o.Members))
	}
	calibrated := o.Estimate(meanValue, meanWhole, e.examples.Length(0))
	estimate := Estimate{
		Value:        calibrated.Value,
		Low:          calibrated.Low,
		High:         calibrated.High,
		Interactions: e.examples.Length(0),
		Note:         e.notes.Text(),
		Reasons:      e.notes.Reasons,
	}
	return decision{Estimate: estimate, whole: meanWhole}
}

// note records what is unusual about a history that has been encoded.
func (m *Model) note(e *Encoded, p Past, untimed int, profile *history.Profile) {
	o := m.Outcomes[e.outcome]
	window := p.Latest(m.Window - 1)
	shortest := o.Calibration.Shortest
	switch {
	case len(p) == 0 && shortest == 0:
		e.notes.Add(ReasonEmpty, "no history: this is from students who had none in training")
	case len(p) == 0:
		e.notes.Add(ReasonEmpty, "no history: this is the average score")
	case len(p) > len(window):
		e.notes.Add(ReasonTooLong, "read the latest %d of %d interactions", len(window), len(p))
	case len(p) < shortest:
		e.notes.Add(ReasonShort,
			"shorter than any history in training (%d), so drawn towards the average score", shortest)
	}
	if unseen := m.Codebook.countUnseen(window); unseen > 0 {
		e.notes.Add(ReasonUnseenExercises, "%d interactions are with exercises unseen in training", unseen)
	}
	if untimed > 0 {
		e.notes.Add(ReasonUntimed, "%d interactions have no time and were left out", untimed)
	}
	absent := m.absentFeatures(&e.examples)
	if profile == nil || len(profile.Categories)+len(profile.Numbers) == 0 {
		absent = append(absent, o.Extras.ProfileNames()...)
	}
	if len(absent) > 0 {
		e.notes.Add(ReasonMissingFeatures, "no known value of %s, which training had", strings.Join(absent, ", "))
	}
}

// absentFeatures finds a column that went missing, which would otherwise pass as a long run of unknown values.
func (m *Model) absentFeatures(one *Examples) (absent []string) {
	length := one.Length(0)
	for j, f := range m.Codebook.Features {
		derived := f.Name == pretrain.Exercise || f.Name == FeatureDifficulty || f.Name == FeatureCredit
		tooShort := length == 0 || length == 1 && f.Name == pretrain.InactiveTime
		if f.Expected && !derived && !tooShort && one.Lacks(0, j) {
			absent = append(absent, f.Name)
		}
	}
	return absent
}
