package torch

import (
	"fmt"
	"log/slog"
	"sync"
)

// Outcome is what came of holding a fast operator to its plain version.
type Outcome struct {
	Operator string
	// Err is nil if the two agreed. Otherwise the device uses the plain one.
	Err error
}

var selfChecks [mostGPUs + 1]struct {
	once     sync.Once
	outcomes []Outcome
}

// SelfCheck holds each of the device's fast operators to its plain version on a tiny input, gradients
// included. It does so once in a process, and an operator that fails is not used from then on.
func (d Device) SelfCheck() []Outcome {
	state := &selfChecks[d]
	state.once.Do(func() { state.outcomes = d.run(trials(), d != CPU) })
	return state.outcomes
}

// Failures checks the device, and returns a warning for each operator that failed.
func (d Device) Failures() []string { return describeFailures(d, d.SelfCheck()) }

// WarnOfFailures logs [Device.Failures]. The logger may be nil.
func (d Device) WarnOfFailures(log *slog.Logger) {
	for _, warning := range d.Failures() {
		if log != nil {
			log.Warn(warning)
		}
	}
}

func describeFailures(d Device, outcomes []Outcome) (warnings []string) {
	for _, o := range outcomes {
		if o.Err != nil {
			const failed = "%s failed its check on %s, so a slower version is used: %v"
			warnings = append(warnings, fmt.Sprintf(failed, o.Operator, d, o.Err))
		}
	}
	return warnings
}

// trial is how a fast operator is checked. It calls the fast version directly, and fails by [panics.Fail].
type trial struct {
	name string
	try  func(d Device)
}

// run tries the operators for a GPU, or those for the CPU.
// It disables each that fails or that the card is too old for.
func (d Device) run(trials [operatorCount]trial, forGPU bool) (outcomes []Outcome) {
	for o := range operatorCount {
		if o.forGPU() != forGPU {
			continue
		}
		if o.inBFloat16() && d != CPU && !d.HasBFloat16() {
			disabled[d].Or(1 << o)
			continue
		}
		err := Do(func() error {
			WithGrad(true, func() { WithBFloat16(o.inBFloat16(), func() { trials[o].try(d) }) })
			return nil
		})
		if err != nil {
			disabled[d].Or(1 << o)
		}
		outcomes = append(outcomes, Outcome{trials[o].name, err})
	}
	return outcomes
}
