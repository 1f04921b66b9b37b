package torch

import (
	"net"
	"slices"
	"testing"
	"time"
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
				if got := sumOf(t, group, d, passes); !slices.Equal(got, []float64{early, 7, 6, 3}) {
					t.Errorf("%v, with %d passes: the share sent early, the loss and two gradients are %v",
						d, passes, got)
				}
			}
		})
	}
}

func sumOf(t *testing.T, group *Group, d Device, passes int) []float64 {
	const n = 1 << 18 // which fills a bucket
	first, unused, last := d.Zeros(n).Track(true), d.Zeros(n).Track(true), d.Zeros(n).Track(true)
	sum := group.BeginSum([]Tensor{first, unused, last})
	defer sum.Free()
	for range passes {
		do(t, func() {
			loss := first.Scale(2).Add(last).Sum().Scale(3)
			sum.Watch(loss)
			loss.Backward(Tensor{})
		})
	}
	loss := d.Floats([]float32{7})
	early := sum.Finish(loss, nil)
	if unused.Grad().Defined() {
		t.Error("a weight that nothing used has a gradient")
	}
	return []float64{early, loss.Item(), first.Grad().Sum().Item() / n, last.Grad().Sum().Item() / n}
}
