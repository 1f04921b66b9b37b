package pretraintest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/mltest/ownloss"
	"github.com/edscore-go/edscore/pretrain"
)

func TestSoundLossesPass(t *testing.T) {
	Test(t, ownloss.Classifying(pretrain.MLM{}))
	Test(t, pretrain.Mix{
		{Objective: pretrain.DPA{}, Weight: 1},
		{Objective: ownloss.Instead{Objective: pretrain.AM{}, Loss: ownloss.Spread{}, Outputs: 5}, Weight: 2},
	})
}

func TestFaultyLossesAreFound(t *testing.T) {
	scale := func(factor float32, every int) func(*pretrain.Loss, pretrain.Outputs) {
		return func(loss *pretrain.Loss, _ pretrain.Outputs) {
			for i := 0; i < len(loss.Gradient); i += every {
				for j := range loss.Gradient[i] {
					loss.Gradient[i][j] *= factor
				}
			}
		}
	}
	for _, c := range []struct {
		fault, want string
		spoil       func(*pretrain.Loss, pretrain.Outputs)
	}{
		{"the wrong sign", "finite differences", scale(-1, 1)},
		{"a tenth too steep", "finite differences", scale(1.1, 1)},
		{"some targets left out", "finite differences", scale(0, 5)},
		{"noise", "on the same outputs differ", func(l *pretrain.Loss, _ pretrain.Outputs) { l.Value += rand.Float64() }},
		{"writing", "changed Rows[0][0]", func(_ *pretrain.Loss, out pretrain.Outputs) { out.Rows[0][0] = 0 }},
		{"few targets", "not finite", func(l *pretrain.Loss, out pretrain.Outputs) {
			l.Value += 1 / float64(len(out.Rows)/10)
		}},
	} {
		faulty := func(ctx context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
			loss, err := ownloss.CrossEntropy{}.Loss(ctx, out)
			c.spoil(&loss, out)
			return loss, err
		}
		report := Check(t.Context(), ownloss.Instead{Objective: pretrain.AM{}, Loss: ownloss.Func(faulty)}, LogSchema())
		if got := fmt.Sprint(report.Findings); !strings.Contains(got, ": loss: ") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", c.fault, got)
		}
	}
}
