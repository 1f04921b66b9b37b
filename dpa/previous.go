package dpa

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/mapping"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// previous is a saved encoder or model that training goes on from.
type previous struct {
	model   *logs.Model
	weights nn.Arrays
	// manifest is the text of its manifest. That holds the checksum of the weights, so it identifies all of it.
	manifest string
	// The encoder to start from is under prefix in the weights.
	prefix   string
	encoding logs.Encoding
}

// key identifies what training goes on from. It is empty for nil.
func (p *previous) key() string {
	if p == nil {
		return ""
	}
	return schedule.Fingerprint(p.manifest)
}

// readPrevious reads the encoder in Base, or else the model in From.
func readPrevious(c Config, warn warnFunc) (*previous, error) {
	key, dir, read := "from", c.From, logs.ReadModel
	if c.Base != "" {
		key = "base"
		dir = folder.LastStage(c.Base)
		read = logs.ReadEncoder
	}
	p := &previous{}
	manifest, err := os.ReadFile(filepath.Join(dir, folder.Manifest))
	if err == nil {
		p.model, p.weights, err = read(os.DirFS(dir))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w; base takes a run's pretrained folder, and from its model folder",
			key, dir, err)
	}
	p.manifest = string(manifest)
	if c.From == "" {
		p.encoding = *p.model.Pretrained
		return p, nil
	}
	kept, err := mapping.Scrub(p.model.Stored.Input)
	if err != nil {
		return nil, fmt.Errorf("from: %s: %w", dir, err)
	}
	p.model.Keep(kept)
	p.chooseEncoder(warn)
	return p, nil
}

// chooseEncoder picks one of a model's encoders to start from, if it has any.
func (p *previous) chooseEncoder(warn warnFunc) {
	saved := p.model.MainEncoder()
	p.prefix = saved.Prefix
	p.encoding = saved.Encoding
	if saved.Prefix == logs.NextEncoderPrefix {
		p.encoding.Tower.Causal = false
	}
	if saved.KnowsScores {
		warn("the model in from has no frozen encoder, so training starts from one that has learned scores; " +
			"the errors will look too small on the students that it learned from")
	}
}

// hasEncoder reports whether there is one to start from. A saved baseline has none.
func (p *previous) hasEncoder() bool { return p != nil && p.encoding.Inputs != nil }

// shape gives a configuration the shape of the encoder that training starts from.
func (p *previous) shape(c Config, warn warnFunc) Config {
	if !p.hasEncoder() {
		c.Model.Window = p.model.Window
		return c
	}
	given := c.Model
	spec := p.encoding.Tower
	c.Model.Encoder = spec.Encoder
	c.Model.Window = p.model.Window
	c.Model.Embedding = spec.Embedding
	c.Model.Size = Size{Layers: spec.Layers, Hidden: spec.Hidden, Heads: spec.Heads, FeedForward: spec.FeedForward}
	c.Model.HeadWidth = spec.HeadWidth
	c.Model.RandomFeatures = spec.RandomFeatures
	c.Model.Recompute = given.Recompute && spec.Encoder == EncoderPerformer

	preset, _ := Config{Preset: c.Preset}.Resolve() // The preset has been checked already.
	preset.Model.Dropout = given.Dropout
	preset.Model.Recompute = given.Recompute
	if given != c.Model && given != preset.Model {
		warn("the encoder in %s has its own shape, so the sizes under model are not used", cmp.Or(c.Base, c.From))
	}
	return c
}

// weightsUnder returns the weights under a prefix, with room for whatever an extended codebook adds.
func (p *previous) weightsUnder(prefix string, extended *logs.Codebook) nn.Arrays {
	return p.model.Codebook.ExtendEmbeddings(nn.Below(p.weights, prefix), extended)
}

// checkKept refuses new outcomes that can't stand beside those of the previous model, and warns of what is lost.
func (p *previous) checkKept(outcomes []*outcomeData, warn warnFunc) error {
	isRetrained := map[string]bool{}
	for _, o := range outcomes {
		isRetrained[o.name] = true
	}
	hasNew := len(outcomes) > 0
	for _, old := range p.model.Outcomes {
		if isRetrained[old.Name] {
			continue
		}
		switch {
		case hasNew && outcomes[0].name == "":
			return fmt.Errorf("from: the model has the outcome %q, so the new one needs a name too; "+
				"write its column as a list, as in score: [%[1]s]", old.Name)
		case hasNew && old.Name == "":
			warn("the outcome of the model in from has no name, so the new outcomes replace it")
		case hasNew && outcomes[0].target.Kind() != old.Kind:
			return fmt.Errorf("from: the model's outcome %q is of another kind, and one model can't have "+
				"both scores and a yes or no; start from its run's pretrained folder with base", old.Name)
		}
	}
	return nil
}

// merge adds to a new model whatever the previous one predicts and the new one doesn't.
func (p *previous) merge(m *logs.Model, weights nn.Arrays) {
	trained := map[string]bool{}
	for _, outcome := range m.Outcomes {
		trained[outcome.Name] = true
	}
	for i, old := range p.model.Outcomes {
		// An outcome with no name can't stand beside others.
		if trained[old.Name] || old.Name == "" && len(trained) > 0 {
			continue
		}
		own := nn.Arrays{}
		for _, part := range []string{"member.", logs.FrozenName + "."} {
			nn.Put(own, part, p.weightsUnder(logs.OutcomePrefix(i)+part, m.Codebook))
		}
		m.AddOutcome(weights, old, own)
	}
	keepsNext := m.Next == nil && p.model.Next != nil
	if keepsNext {
		m.Next = p.model.Next
		nn.Put(weights, logs.NextName+".", p.weightsUnder(logs.NextName+".", m.Codebook))
	}
	if p.model.Curriculum == nil || m.Curriculum != nil && !keepsNext {
		return
	}
	// The regression for the next answer goes with the curriculum that it was learned by.
	kept := *p.model.Curriculum
	if kept.Link != nil && trained[kept.Link.Outcome] {
		kept.Link = nil
	}
	m.Curriculum = &kept
	for name := range nn.Below(weights, logs.WordingName+".") {
		delete(weights, logs.WordingName+"."+name)
	}
	nn.Put(weights, logs.WordingName+".", nn.Below(p.weights, logs.WordingName+"."))
}
