// Package devices finds the processor on which a model trains or predicts. It knows the CPU by itself, and GPUs once
// the package libtorch has registered with it.
package devices

import (
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// A Processor is a CPU or a GPU.
type Processor interface {
	// String is "cpu" or "cuda:N".
	String() string
	NewLearner() ml.Learner
	NewDevice(ml.Options) ml.Device
	// HasBFloat16 reports whether its products take less time in bfloat16.
	HasBFloat16() bool
	// Failures has a warning for each fast operator that has failed its check so far, and so isn't used.
	Failures() []string
}

// WarnOfFailures logs a processor's Failures. The logger may be nil.
func WarnOfFailures(p Processor, logger *slog.Logger) {
	if logger == nil {
		return
	}
	for _, failure := range p.Failures() {
		logger.Warn(failure)
	}
}

// CPU is the host's processor, with its fastest kernels.
var CPU = WithKernels(kernel.Best())

// WithKernels returns the host's processor with one set of kernels.
func WithKernels(kernels *kernel.Set) Processor { return cpu{kernels} }

type cpu struct{ kernels *kernel.Set }

func (cpu) String() string                     { return "cpu" }
func (c cpu) NewLearner() ml.Learner           { return native.NewLearner(c.kernels, 0) }
func (c cpu) NewDevice(o ml.Options) ml.Device { return native.New(c.kernels, o) }
func (c cpu) HasBFloat16() bool                { return c.kernels.FastBF16 }
func (cpu) Failures() []string                 { return nil }

// A Driver is what libtorch adds.
type Driver interface {
	Version() string
	GPUs() int
	// CPU is the variable [CPU], except in tests.
	CPU() Processor
	GPU(number int) Processor
	// Join waits for all the processes. The warning, if any, says why gradients will travel slowly.
	Join(r ml.Rendezvous, p Processor) (g ml.Group, warning string, err error)
}

var driver Driver

// Register is called as the package libtorch is initialised.
func Register(d Driver) { driver = d }

// ErrNoLibtorch is wrapped by the error of whatever needs libtorch, in a build that has none.
var ErrNoLibtorch = errors.New(`this program doesn't link libtorch. To get it, on Linux on x86-64:
  eval "$(go run github.com/edscore-go/edscore/cmd/edscore-env@main)"
  go install -tags libtorch github.com/edscore-go/edscore/cmd/edscore@main
A program of your own is built after the same first line, and needs this import:
  import _ "github.com/edscore-go/edscore/libtorch"`)

// Libtorch returns the release of libtorch that the program links, if any.
func Libtorch() string {
	if driver == nil {
		return ""
	}
	return driver.Version()
}

// GPUs returns the number that the program can use.
func GPUs() int {
	if driver == nil {
		return 0
	}
	return driver.GPUs()
}

// Find reads auto, cpu, cuda or cuda:N. Auto, or nothing, is the first GPU if there is one, and otherwise the CPU.
// Naming a GPU that isn't there is an error.
func Find(name string) (Processor, error) {
	if name == "" || name == "auto" {
		name = "cpu"
		if GPUs() > 0 {
			name = "cuda"
		}
	}
	switch {
	case name == "cpu" && driver == nil:
		return CPU, nil
	case name == "cpu":
		return driver.CPU(), nil
	case name == "cuda":
		name = "cuda:0"
	}
	digits, isGPU := strings.CutPrefix(name, "cuda:")
	number, err := strconv.Atoi(digits)
	switch {
	case !isGPU || err != nil || number < 0:
		return nil, fmt.Errorf("device %q is not auto, cpu, cuda or cuda:N", name)
	case driver == nil:
		return nil, fmt.Errorf("device %s can't be used: %w", name, ErrNoLibtorch)
	case number >= GPUs():
		const advice = "`edscore doctor` says what to do"
		return nil, fmt.Errorf("device %s was asked for, but libtorch sees %d CUDA devices; %s", name, GPUs(), advice)
	}
	return driver.GPU(number), nil
}

// Join is that of the [Driver].
func Join(r ml.Rendezvous, p Processor) (g ml.Group, warning string, err error) {
	if driver == nil {
		return nil, "", ErrNoLibtorch
	}
	return driver.Join(r, p)
}
