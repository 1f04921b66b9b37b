package plugins

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/ml/mltest/ownloss"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

// twoLosses has custom heads in two terms, after a term that has none.
var twoLosses = pretrain.Mix{
	{Objective: pretrain.DPA{}, Weight: 1},
	{Objective: ownloss.Classifying(pretrain.AE{}), Weight: 1},
	{Objective: ownloss.Instead{Objective: pretrain.AM{}, Loss: ownloss.Spread{}, Outputs: 3}, Weight: 2},
}

func lossFactories() (factories []pretrain.Factory) {
	faulty := func(spoil func(*pretrain.Loss)) pretrain.Objective {
		loss := func(_ context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
			loss := out.Zero()
			spoil(&loss)
			return loss, nil
		}
		return ownloss.Instead{Objective: pretrain.AM{}, Loss: ownloss.Func(loss)}
	}
	for name, objective := range map[string]pretrain.Objective{
		"sound":   twoLosses,
		"nan":     faulty(func(l *pretrain.Loss) { l.Value = math.NaN() }),
		"hanging": faulty(func(*pretrain.Loss) { time.Sleep(time.Hour) }),
		"lacking": ownloss.Instead{Objective: pretrain.AM{}},
	} {
		build := func(pretrain.Options) (pretrain.Objective, error) { return objective, nil }
		factories = append(factories, pretrain.Factory{Name: name, New: build})
	}
	return factories
}

func TestALossIsTheSameFromAPlugin(t *testing.T) {
	t.Parallel()
	reg, _ := newTestPlugin(t, "losses").load(t)
	remote := build(t, reg, "sound", nil)
	// In a mix of the host's, the heads are at other places than in the plugin's.
	inMix := func(o pretrain.Objective) pretrain.Mix {
		return pretrain.Mix{{Objective: pretrain.AM{}, Weight: 1}, {Objective: o, Weight: 1}}
	}
	if err := pretraintest.Compare(t.Context(), inMix(twoLosses), inMix(remote)); err != nil {
		t.Error(err)
	}
}

func TestAPluginsFaultyLossIsNamed(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"nan":     "the loss is NaN, which is not finite",
		"hanging": "it hung: no answer to Loss within 1s",
		"lacking": "a custom head needs a loss",
	} {
		c := newTestPlugin(t, "losses")
		reg, host := c.load(t)
		plan, err := build(t, reg, name, nil).Plan(t.Context(), pretraintest.LogSchema())
		if err != nil {
			t.Fatal(err)
		}
		if name == "hanging" {
			host.plugins[0].opts.CallTimeout = time.Second
		}
		_, err = plan.Heads[0].Evaluate(t.Context(), pretrain.Outputs{Rows: [][]float32{{1, 2}}})
		wantFault(t, c, err, `the loss of head "response"`, want)
	}
}
