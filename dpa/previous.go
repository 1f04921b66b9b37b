package dpa

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// previous is a saved encoder or model that training goes on from.
type previous struct {
	model   *logs.Model
	weights nn.Arrays
	// manifest holds the checksum of the weights, so it identifies all of it.
	manifest string
	// The encoder to start from is under prefix in the weights, and reads the inputs.
	prefix string
	spec   nn.TowerSpec
	inputs []string
}

// key identifies an origin, which may be nil.
func (o *previous) key() string {
	if o == nil {
		return ""
	}
	return schedule.Fingerprint(o.manifest)
}

// readPrevious returns nil if training starts afresh.
func readPrevious(c Config, warn func(string, ...any)) (*previous, error) {
	if c.Base == "" && c.From == "" {
		return nil, nil //nolint:nilnil // No origin is no error.
	}
	key, dir, read := "from", c.From, logs.ReadModel
	if c.Base != "" {
		key, dir, read = "base", lastStage(c.Base), logs.ReadEncoder
	}
	o := &previous{}
	manifest, err := os.ReadFile(filepath.Join(dir, folder.Manifest))
	if err == nil {
		o.manifest = string(manifest)
		o.model, o.weights, err = read(os.DirFS(dir))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w; base takes a run's pretrained folder, and from its model folder", key, dir, err)
	}
	m := o.model
	o.spec, o.inputs = m.Tower, m.Inputs
	switch {
	case c.Base != "":
	case m.FrozenInputs != nil:
		o.prefix, o.inputs = logs.FrozenName+".", m.FrozenInputs
	case m.Next != nil:
		o.prefix, o.spec, o.inputs = logs.NextName+".encoder.", m.Next.Tower, m.Next.Inputs
		o.spec.Causal = false
	default:
		o.prefix = logs.MemberPrefix(0) + "encoder."
		warn("the model in from has no frozen encoder, so training starts from one that has learned scores; " +
			"the errors will look too small on the students that it learned from")
	}
	return o, nil
}

// lastStage returns the folder of the last stage's encoder if dir is a run's pretrained folder, and otherwise dir.
func lastStage(dir string) string {
	entries, _ := os.ReadDir(dir) // reading the encoder reports a folder that is missing
	found, last := dir, 0
	for _, entry := range entries {
		var stage int
		if _, err := fmt.Sscanf(entry.Name(), "pretrain-%d", &stage); err == nil && stage > last && entry.IsDir() {
			found, last = filepath.Join(dir, entry.Name()), stage
		}
	}
	return found
}

// shape gives a configuration the shape of the origin's encoder.
func (o *previous) shape(c Config, warn func(string, ...any)) Config {
	given := c.Model
	m, t := &c.Model, o.spec
	m.Encoder, m.Window, m.Embedding = t.Encoder, o.model.Window, t.Embedding
	m.Size = Size{Layers: t.Layers, Hidden: t.Hidden, Heads: t.Heads, FeedForward: t.FeedForward}
	m.HeadWidth, m.RandomFeatures = t.HeadWidth, t.RandomFeatures
	m.Recompute = m.Recompute && t.Encoder == nn.EncoderPerformer

	preset, _ := Config{Preset: c.Preset}.Resolve() // the preset has been checked
	preset.Model.Dropout, preset.Model.Recompute = given.Dropout, given.Recompute
	if given != *m && given != preset.Model {
		warn("the encoder in %s has its own shape, so the sizes under model are not used", cmp.Or(c.Base, c.From))
	}
	return c
}

// weightsUnder returns the origin's weights under a prefix, with room for whatever a grown codebook adds.
func (o *previous) weightsUnder(prefix string, grown *logs.Codebook) nn.Arrays {
	return o.model.Codebook.ExtendEmbeddings(nn.Below(o.weights, prefix), grown)
}

// checkKept refuses new outcomes that can't stand beside those of the origin, and warns of what is lost.
func (o *previous) checkKept(outcomes []*outcomeData, warn func(string, ...any)) error {
	var profile []string
	for _, l := range outcomes {
		profile = append(profile, l.extras.ProfileNames()...)
	}
	for _, old := range o.model.Outcomes() {
		isUnread := func(name string) bool { return !slices.Contains(profile, name) }
		switch {
		case slices.ContainsFunc(outcomes, func(l *outcomeData) bool { return l.name == old.Name }):
		case len(outcomes) > 0 && outcomes[0].name == "":
			return fmt.Errorf("from: the model has the outcome %q, so the new one needs a name too; "+
				"write its column as a list, as in score: [%[1]s]", old.Name)
		case len(outcomes) > 0 && old.Name == "":
			warn("the outcome of the model in from has no name, so the new outcomes replace it")
		case len(outcomes) > 0 && outcomes[0].yesNo != old.YesNo:
			return fmt.Errorf("from: the model's outcome %q is of another kind, and one model can't have "+
				"both scores and a yes or no; start from its run's pretrained folder with base", old.Name)
		case slices.ContainsFunc(old.Extras.ProfileNames(), isUnread):
			warn("an outcome that is kept reads the student features %s; to predict it from a file, "+
				"name them with --set data.student_features.NAME=KIND", strings.Join(old.Extras.ProfileNames(), ", "))
		}
	}
	return nil
}

// keepRest adds to a new model whatever the origin predicts and the new one doesn't.
func (o *previous) keepRest(m *logs.Model, weights nn.Arrays) {
	trained := map[string]bool{}
	for _, outcome := range m.Outcomes() {
		trained[outcome.Name] = true
	}
	for i, old := range o.model.Outcomes() {
		// An outcome with no name can't stand beside others.
		if trained[old.Name] || old.Name == "" && len(trained) > 0 {
			continue
		}
		own := nn.Arrays{}
		for _, part := range []string{"member.", logs.FrozenName + "."} {
			nn.Put(own, part, o.weightsUnder(logs.OutcomePrefix(i)+part, m.Codebook))
		}
		m.AddOutcome(weights, old, own)
	}
	if len(trained) == 0 {
		m.Tested = o.model.Tested
	}
	if m.Next == nil && o.model.Next != nil {
		m.Next = o.model.Next
		nn.Put(weights, logs.NextName+".", o.weightsUnder(logs.NextName+".", m.Codebook))
	}
}
