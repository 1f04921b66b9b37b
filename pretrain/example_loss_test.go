package pretrain_test

import (
	"context"
	"fmt"
	"math"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

// robustTimes predicts masked times as AM does, with Huber's loss in place of squared error.
type robustTimes struct{ pretrain.AM }

func (o robustTimes) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := o.AM.Plan(ctx, s)
	if err != nil {
		return plan, err
	}
	plan.Heads[0].Kind = pretrain.Custom
	plan.Heads[0].Outputs = 1
	plan.Heads[0].Loss = huber{delta: 0.1}
	return plan, nil
}

type huber struct{ delta float64 }

func (h huber) Loss(_ context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
	loss := out.Zero()
	for i, row := range out.Rows {
		residual := float64(row[0] - out.Targets.Values[i])
		slope := math.Copysign(min(math.Abs(residual), h.delta), residual)
		loss.Value += slope * (residual - slope/2) / out.Targets.Count
		loss.Gradient[i][0] = float32(slope / out.Targets.Count)
	}
	return loss, nil
}

func ExampleLossFunction() {
	objective := robustTimes{pretrain.AM{Mask: []string{pretrain.ElapsedTime}}}
	report := pretraintest.Check(context.Background(), objective) // which tries the gradient too
	fmt.Println(report.Passed, report.Findings)
	// Output: [log] []
}
