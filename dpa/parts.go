package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
)

// part is a method in an outcome's stack.
type part = method.Part[logs.Evidence, float64]

// leastForNetwork is the number of scored students from which a fine-tuned network earns its time.
const leastForNetwork = 1000

// chooseParts returns the methods that are fitted. Those that the model is not to blend have no prior.
func (p *plan) chooseParts() []part {
	settings := p.config.Finetune
	var lacking method.Needs
	if !p.finetunes() {
		lacking |= method.Network
	}
	if !p.forecasts() {
		lacking |= method.Forecasts
	}
	blends := func(m method.Info) bool {
		if settings.Ship == ShipBaseline {
			return m.Baseline
		}
		return m.Needs&lacking == 0 && (*settings.Blend || m.Needs&method.Network != 0)
	}

	parts := logs.Methods.Parts(p.config.target(), func(m method.Info) bool { return m.Baseline || blends(m) })
	for i, part := range parts {
		if !blends(part.Info) {
			parts[i].Prior = 0
		}
	}
	return parts
}

// finetunes reports whether the settings ask for a network, or the scores are enough for one.
func (p *plan) finetunes() bool {
	f := p.config.Finetune
	isEnough := func(o *outcomeData) bool { return len(studentsOf(o.labelled(), o.scores)) >= leastForNetwork }
	return !*f.Blend || f.Steps > 0 || f.Epochs > 0 || f.Select > 0 || slices.ContainsFunc(p.outcomes, isEnough)
}

// forecasts reports whether the encoder that pre-training leaves has forecasts.
func (p *plan) forecasts() bool {
	if len(p.stages) > 0 {
		return p.stages[len(p.stages)-1].forecasts()
	}
	return p.previous.hasEncoder() && len(p.previous.encoding.Forecasts) > 0
}

// needs reports whether one of the methods needs an input.
func (p *plan) needs(input method.Needs) bool {
	return slices.ContainsFunc(p.parts, func(own part) bool { return own.Needs&input != 0 })
}

// barredEarly returns the inputs that a blend for cut histories may not read. An encoder that learned to forecast the
// scored students themselves may remember how each went on.
func (p *plan) barredEarly() method.Needs {
	remembers := func(s stage) bool { return s.forecasts() && s.corpus == p.corpus }
	if *p.config.Finetune.Blend && slices.ContainsFunc(p.stages, remembers) {
		return method.Pretrained
	}
	return 0
}
