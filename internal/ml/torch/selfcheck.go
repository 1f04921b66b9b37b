package torch

import (
	"fmt"
	"slices"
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
	state.once.Do(func() {
		if d != CPU {
			state.outcomes = d.run(trials())
		}
	})
	return state.outcomes
}

// Failures checks the device, and returns a warning for each operator that has failed, at any shape.
func (d Device) Failures() []string {
	outcomes := slices.Clone(d.SelfCheck())
	shapeChecks.Lock()
	defer shapeChecks.Unlock()
	for checked, outcome := range shapeChecks.outcomes {
		if checked.device == d {
			outcomes = append(outcomes, outcome)
		}
	}
	return slices.Sorted(slices.Values(describeFailures(d, outcomes)))
}

type shapeCheck struct {
	device Device
	operator
	shape
}

var shapeChecks = struct {
	sync.Mutex
	outcomes map[shapeCheck]Outcome
}{outcomes: map[shapeCheck]Outcome{}}

// runsAt is [Device.runs] for a kernel that is compiled for each shape. It tries the kernel the first time that it
// meets a shape, since one that is sound at a small shape may fail to compile or to launch at a large one.
func (d Device) runsAt(o operator, s shape) bool {
	if !d.runs(o) || !d.launchesKernels() {
		return d.runs(o)
	}
	shapeChecks.Lock()
	defer shapeChecks.Unlock()
	key := shapeCheck{d, o, s}
	outcome, checked := shapeChecks.outcomes[key]
	if !checked {
		outcome = Outcome{fmt.Sprint(trials()[o].name, " at width ", s.width), d.attempt(o, s.try(o))}
		shapeChecks.outcomes[key] = outcome
	}
	return outcome.Err == nil
}

// attempt runs a trial with gradients, in the precision that the operator is for.
func (d Device) attempt(o operator, try func(Device)) error {
	return Do(func() error {
		WithGrad(true, func() { WithBFloat16(o.inBFloat16(), func() { try(d) }) })
		return nil
	})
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

// run tries the operators. It disables each that fails or that the card is too old for.
func (d Device) run(trials [operatorCount]trial) (outcomes []Outcome) {
	for o := range operatorCount {
		if o.inBFloat16() && d != CPU && !d.HasBFloat16() {
			disabled[d].Or(1 << o)
			continue
		}
		err := d.attempt(o, trials[o].try)
		if err != nil {
			disabled[d].Or(1 << o)
		}
		outcomes = append(outcomes, Outcome{trials[o].name, err})
	}
	return outcomes
}
