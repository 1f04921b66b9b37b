package torch

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// rehearsedCheck runs trials as for a GPU, on the CPU, and undoes what they disable once the test ends.
func rehearsedCheck(t *testing.T, trials [operatorCount]trial) (outcomes []Outcome) {
	before := disabled[CPU].Load()
	t.Cleanup(func() { disabled[CPU].Store(before) })
	AsOnGPU(func() { outcomes = CPU.run(trials) })
	return outcomes
}

func TestEveryFastOperatorPassesItsCheck(t *testing.T) {
	outcomes := rehearsedCheck(t, trials())
	for d := range Device(1 + GPUs()) {
		outcomes = append(outcomes, d.SelfCheck()...)
	}
	if len(outcomes) < int(operatorCount) {
		t.Errorf("only these were checked: %v", outcomes)
	}
	for _, o := range outcomes {
		if o.Err != nil {
			t.Errorf("%s: %v", o.Operator, o.Err)
		}
	}
}

// withGradientOf has the values of one tensor, and the gradients of another.
func withGradientOf(values, other Tensor) Tensor {
	return values.Detach().Add(other.Sub(other.Detach()))
}

func TestAFaultyOperatorFailsItsCheck(t *testing.T) {
	for want, try := range map[string]func(Device){
		"the result is off":        tryGELU(Tensor.ReLU),
		"the result is off by NaN": tryGELU(func(x Tensor) Tensor { return x.Scale(math.NaN()) }),
		"libtorch: ":               tryGELU(func(x Tensor) Tensor { return x.MatMul(x) }),
		"the gradient at input 1 is off": tryGELU(func(x Tensor) Tensor {
			return withGradientOf(x.nativeGELU(), x.ReLU())
		}),
		"changes the mean": tryDropout(func(p Dropout, x Tensor) Tensor {
			return p.native(x).Scale(1 - p.Rate)
		}),
		"another seed drops the same": tryDropout(func(p Dropout, x Tensor) Tensor {
			return Dropout{Rate: p.Rate}.native(x)
		}),
		"the gradient with dropout": tryAttention(func(a SoftmaxAttention, qkv Tensor) Tensor {
			forward := a.plain(qkv)
			a.Dropout.Seed += 5
			return withGradientOf(forward, a.plain(qkv))
		}),
	} {
		var err error
		AsOnGPU(func() { err = Do(func() error { try(CPU); return nil }) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnOperatorThatFailsIsNamedAndReplaced(t *testing.T) {
	operators := func() (n int64) {
		AsOnGPU(func() {
			do(t, func() {
				x := noise(1, 3, 3)
				Counting(func() {
					before := Counted()
					x.GELU()
					n = Counted().Operators - before.Operators
				})
			})
		})
		return n
	}
	fast, faulty := operators(), trials()
	faulty[nativeGELU].try = tryGELU(Tensor.ReLU)
	warnings := describeFailures(CPU, rehearsedCheck(t, faulty))
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "GELU failed its check on cpu") {
		t.Errorf("the warnings are %q", warnings)
	}
	if got := []int64{fast, operators()}; !slices.Equal(got, []int64{1, 5}) {
		t.Errorf("GELU took %v operators before and after it failed; the plain one has 5", got)
	}
}
