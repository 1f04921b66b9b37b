package train

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/mltest/ownloss"
	"github.com/edscore-go/edscore/pretrain"
)

func wantNearRuns(t *testing.T, got, want *stageRun) {
	t.Helper()
	a, b := got.finish(t), want.finish(t)
	losses := func(r *stageRun, out Pretrained) []float32 {
		all := []float32{float32(out.Before), float32(out.After)}
		for _, point := range r.curve {
			all = append(all, float32(point.Loss))
		}
		return all
	}
	mltest.Near(t, "losses", losses(got, a), losses(want, b))
	for name, array := range b.Weights {
		mltest.Near(t, name, a.Weights[name].Data, array.Data)
	}
}

// With dropout and several parts, this holds only if a rehearsal drops what the pass after it does.
func TestOwnCrossEntropyTrainsAsTheBuiltInHeadDoes(t *testing.T) {
	mix := pretrain.Mix{{Objective: pretrain.DPA{}, Weight: 1}, {Objective: pretrain.RAM{Lambda: 2}, Weight: 0.3}}
	for _, objective := range []pretrain.Objective{pretrain.AM{}, mix} {
		for _, partSize := range []int{1000, 10} {
			wantNearRuns(t,
				&stageRun{objective: ownloss.Classifying(objective), steps: 8, partSize: partSize},
				&stageRun{objective: objective, steps: 8, partSize: partSize})
		}
	}
}

func spreading(loss pretrain.LossFunction) pretrain.Objective {
	am := pretrain.AM{Mask: []string{pretrain.ExpTime}}
	return ownloss.Instead{Objective: am, Kind: pretrain.Regress, Loss: loss, Outputs: 3}
}

func TestALossSeesTheWholeBatchHoweverItIsCut(t *testing.T) {
	wantNearRuns(t,
		&stageRun{objective: spreading(ownloss.Spread{}), steps: 1, noDropout: true, partSize: 10},
		&stageRun{objective: spreading(ownloss.Spread{}), steps: 1, noDropout: true})
}

func TestAStageWithItsOwnLossResumesByteForByte(t *testing.T) {
	objective := ownloss.Classifying(pretrain.AM{})
	straight := &stageRun{objective: objective, steps: 20, partSize: 10}
	resumed := &stageRun{objective: objective, steps: 20, partSize: 10, dir: t.TempDir(), stopAt: 7}
	if _, err := resumed.run(t); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(resumed.finish(t), straight.finish(t)) || !slices.Equal(resumed.curve, straight.curve) {
		t.Error("the weights or the curve differ from those of a run left alone")
	}
}

func shifted(by float64) ownloss.Func {
	return func(ctx context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
		loss, err := ownloss.Spread{}.Loss(ctx, out)
		loss.Value += by
		return loss, err
	}
}

func TestAnotherLossIsAnotherStage(t *testing.T) {
	first := &stageRun{objective: spreading(shifted(0.1)), steps: 1}
	second := &stageRun{objective: spreading(shifted(0.2)), steps: 1}
	if key := first.finish(t).Key; key == second.finish(t).Key {
		t.Errorf("both have the key %s", key)
	}
}

func TestALossThatStopsBeingFiniteIsNamed(t *testing.T) {
	calls := 0
	failing := ownloss.Func(func(ctx context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
		if calls++; calls == 5 {
			return shifted(math.NaN())(ctx, out)
		}
		return shifted(0)(ctx, out)
	})
	_, err := (&stageRun{objective: spreading(failing), steps: 9}).run(t)
	if !errors.Is(err, pretrain.ErrFault) ||
		!strings.Contains(err.Error(), `stage, step 3: the loss of head "exp_time": the loss is NaN`) {
		t.Errorf("got %v", err)
	}
}
