package torch

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
)

// One GPU can't hold two of NCCL's ranks, but a group of one takes the same calls. cmd/edscore tests two on the CPU.
func TestAGroupOfOneSendsGradientsEarlyAndKeepsThem(t *testing.T) {
	t.Setenv("GLOO_SOCKET_IFNAME", "lo")
	t.Setenv("NCCL_SOCKET_IFNAME", "lo")
	for d := range Device(1 + min(1, GPUs())) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		_ = listener.Close()
		do(t, func() {
			rendezvous := Rendezvous{Host: "127.0.0.1", Port: port, Serve: true, Size: 1, Timeout: time.Minute}
			group := rendezvous.Open().Join(d)
			t.Logf("%v uses NCCL: %v", d, group.UsesNCCL())
			// A second backward pass is as after running out of memory: what was sent counts once.
			for passes, early := range map[int]float64{1: 2.0 / 3, 2: 1} {
				if got := sumOf(t, group, d, passes); !slices.Equal(got, []float64{early, 9, 6, 3}) {
					t.Errorf("%v, with %d passes: the share sent early, the loss and two gradients are %v",
						d, passes, got)
				}
			}
		})
	}
}

func sumOf(t *testing.T, group *Group, d Device, passes int) []float64 {
	const n = 1 << 18 // which fills a bucket
	l := d.NewLearner()
	defer l.Close()
	newWeight := func() ml.Tensor { return l.Weight(slices.Repeat([]float32{1.0 / n}, n), []int{1, n}, true) }
	first, unused, last := newWeight(), newWeight(), newWeight()
	sum := l.BeginSum(group, []ml.Tensor{first, unused, last})
	defer sum.Close()
	for range passes {
		l.Begin(1)
		sum.Watch()
		err := l.Backward(ml.FP32, func(ml.Backend) ml.Tensor { return first.Scale(2).Add(last).Sum().Scale(3) })
		if err != nil {
			t.Fatal(err)
		}
	}
	early := sum.Finish(nil)
	if l.HasGradient(unused) {
		t.Error("a weight that nothing used has a gradient")
	}
	l.Step(ml.Adam{}, nil)
	return []float64{
		early,
		float64(l.Outcomes()[0].Losses[0]),
		float64(l.Gradient(first)[5]),
		float64(l.Gradient(last)[5]),
	}
}
