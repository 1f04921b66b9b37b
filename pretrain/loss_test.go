package pretrain_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/edscore-go/edscore/internal/ml/mltest/ownloss"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestAFaultyLossIsANamedError(t *testing.T) {
	for want, spoil := range map[string]func(loss *pretrain.Loss, release <-chan struct{}){
		"it hung: no answer within 2m0s":      func(_ *pretrain.Loss, release <-chan struct{}) { <-release },
		"panic: oops":                         func(*pretrain.Loss, <-chan struct{}) { panic("oops") },
		"the loss is +Inf":                    func(l *pretrain.Loss, _ <-chan struct{}) { l.Value = 1e300 },
		"has 1 rows for 2 targets":            func(l *pretrain.Loss, _ <-chan struct{}) { l.Gradient = l.Gradient[1:] },
		"has 0 values for 1 outputs":          func(l *pretrain.Loss, _ <-chan struct{}) { l.Gradient[1] = nil },
		"row 1 of the gradient is not finite": func(l *pretrain.Loss, _ <-chan struct{}) { l.Gradient[1][0] = float32(math.NaN()) },
	} {
		synctest.Test(t, func(t *testing.T) {
			release := make(chan struct{})
			defer close(release)
			faulty := func(_ context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
				loss := out.Zero()
				spoil(&loss, release)
				return loss, nil
			}
			head := pretrain.Head{Name: "mine", Loss: ownloss.Func(faulty)}
			_, err := head.Evaluate(t.Context(), pretrain.Outputs{Rows: [][]float32{{1}, {2}}})
			if !errors.Is(err, pretrain.ErrFault) || !strings.HasPrefix(err.Error(), `the loss of head "mine"`) ||
				!strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestACustomHeadIsChecked(t *testing.T) {
	s := pretraintest.LogSchema()
	for want, head := range map[string]pretrain.Head{
		"needs a loss":             {Kind: pretrain.Custom, Outputs: 2},
		"it has 0 outputs":         {Kind: pretrain.Custom, Loss: huber{}, Feature: pretrain.ExpTime},
		"it has -1 outputs":        {Kind: pretrain.Custom, Loss: huber{}, Outputs: -1},
		"only a custom head has o": {Kind: pretrain.Regress, Loss: huber{}},
	} {
		head.Name = "mine"
		head.Weight = 1
		err := pretrain.Plan{Inputs: s.Names(), Heads: []pretrain.Head{head}}.Check(s)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
