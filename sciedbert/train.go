//go:build cgo

package sciedbert

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// Each is part of its checkpoints' keys. Raise it, and schedule.Recipe, when a change in the code changes what is learned.
const pretrainRecipe, finetuneRecipe = 1, 2

// run is one call of Train.
type run struct {
	*plan
	session *train.Session
}

// Train continues pre-training the base, fine-tunes it, and tests it beside the baselines.
// If ctx is cancelled it saves its work in options.Dir, and a later call takes that up.
func Train(ctx context.Context, data Data, config Config, options training.Options) (*Result, error) {
	result := &Result{}
	err := train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		r := &run{plan: planned, session: s}
		result.Overview = r.overview()
		s.Log.Info("text is " + result.Overview.Casing)
		for _, p := range r.plans {
			if err := r.trainFold(ctx, p, result); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// trainFold trains and tests one fold's model, and adds it to the result. The first is the one to ship.
func (r *run) trainFold(ctx context.Context, p foldPlan, result *Result) error {
	from := r.base
	for _, stage := range p.stages {
		next, out, err := r.pretrain(ctx, from, stage)
		if err != nil {
			return err
		}
		from, result.Stages = next, append(result.Stages, out)
		if result.model == nil {
			result.pretrained = append(result.pretrained, next)
		}
	}

	m := p.model
	validation, test := m.Read(answersOf(p.validation), 1), m.Read(answersOf(p.test), 1)
	var encoders []nn.Arrays
	for encoder := range m.Outputs {
		arrays, err := r.trainEncoder(ctx, from, p, encoder)
		if err != nil {
			return err
		}
		if err := r.scoreHeldOut(ctx, m, encoder, arrays, validation, test); err != nil {
			return err
		}
		if result.model == nil {
			encoders = append(encoders, arrays)
		}
	}
	rivals, agreement, err := r.fitDecisions(ctx, p, validation)
	if err != nil {
		return err
	}
	result.Validation += agreement / float64(len(r.plans))
	for i, a := range p.test {
		result.Predictions = append(result.Predictions, predict(m, a, p.name, test[i], rivals))
	}
	if r.Finetune.Ship == shipBaseline {
		m.Outputs, encoders = nil, nil
		for _, it := range m.Items {
			it.Encoder, it.Offset = noEncoder, 0
		}
	}
	if result.model == nil {
		result.model, result.encoders = m, encoders
	}
	return result.measure(m, p.name)
}

// trainEncoder fine-tunes an encoder, and returns its weights.
func (r *run) trainEncoder(ctx context.Context, from *checkpoint, p foldPlan, encoder int) (arrays nn.Arrays, err error) {
	params := train.NewParams(r.session.Device, r.Seed)
	defer params.Free()
	err = torch.Do(func() (err error) {
		arrays, err = r.finetune(ctx, params, from, p, encoder)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Weights that weren't trained are held once, however many encoders have them.
	for name, array := range from.weights.Encoder {
		if slices.Equal(arrays["bert."+name].Data, array.Data) {
			arrays["bert."+name] = array
		}
	}
	return arrays, nil
}

// scoreHeldOut fills in an encoder's logits as a scorer on this device would, so that the model is tested as it is shipped.
func (r *run) scoreHeldOut(ctx context.Context, m *model, encoder int, arrays nn.Arrays, heldOut ...[]reading) error {
	device, err := devices.Open(r.session.Device.String(), ml.Options{Threads: torch.Threads()}, nil)
	if err != nil {
		return err
	}
	defer device.Close()
	params := nn.NewParams(device, 0)
	n := m.NewNetwork(encoder, answers.StartAt(params.Root().From(arrays)))
	if err := params.Err(); err != nil {
		return err
	}
	for _, readings := range heldOut {
		if err := n.Fill(ctx, device, device.PartSize(answers.TokensPerGiB), encoder, readings); err != nil {
			return err
		}
	}
	return nil
}
