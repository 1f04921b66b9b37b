package pretrain

import "context"

// AE is autoencoding: the model sees every value and reconstructs it.
type AE struct {
	// Features names the features to reconstruct. Empty means all.
	Features []string
}

func (AE) check() error { return nil }

func (o AE) masking(s Schema) (masking, error) {
	if len(o.Features) == 0 {
		return newMasking(s, s.Names(), 1)
	}
	return newMasking(s, o.Features, 1)
}

// Plan implements Objective.
func (o AE) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := o.masking(s)
	if err != nil {
		return Plan{}, err
	}
	return Plan{Inputs: s.Names(), Heads: m.heads(1, 0)}, nil
}

// Prepare implements Objective.
func (o AE) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	m, err := o.masking(s)
	if err != nil {
		return Task{}, err
	}
	sel, err := m.choose(b)
	if err != nil {
		return Task{}, err
	}
	task := Task{Sequences: s.Empty(), Targets: m.targets(b, sel.candidates)}
	if b.Len() > 0 {
		task.Sequences = b.Clone()
	}
	return task, nil
}
