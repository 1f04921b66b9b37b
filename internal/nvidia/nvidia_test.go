package nvidia

import (
	"strings"
	"testing"
)

func TestAdviceNamesTheCauseAndABuildThatSuits(t *testing.T) {
	for name, c := range map[string]struct {
		gpu  GPU
		cuda int
		want []string
	}{
		"a CPU build": {
			gpu:  GPU{"H100", 580, 9},
			cuda: 0,
			want: []string{"for the CPU", "torch==2.11.0 nvidia-cuda-cccl",
				`LIBTORCH="$HOME/.cache/edscore/torch-2.11.0/torch"`},
		},
		"an older driver": {
			gpu:  GPU{"A100", 550, 8},
			cuda: 13,
			want: []string{"needs driver 580 or later, and this one is 550", "torch==2.10.0"},
		},
		"an older card": {
			gpu:  GPU{"V100", 580, 7},
			cuda: 13,
			want: []string{"capability 7.5, and the card has 7.0", "torch==2.10.0"},
		},
		"a very old driver": {
			gpu:  GPU{"T4", 470, 0},
			cuda: 0,
			want: []string{"No build on PyPI can", "needs driver 525"},
		},
		"a suitable build":   {GPU{"H100", 580, 9}, 13, nil},
		"an earlier version": {GPU{"H100", 580, 9}, 12, nil},
	} {
		got := c.gpu.Advice(c.cuda)
		if (got == "") != (c.want == nil) {
			t.Errorf("%s: got %q", name, got)
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q lacks %q", name, got, want)
			}
		}
	}
}
