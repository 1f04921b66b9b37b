package experiment

import (
	"fmt"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// mixName names a stage that has a mix.
const mixName = "mix"

// stage is an entry of the pretrain list. It has one objective, or a mix of several.
type stage struct {
	Objective    string         `yaml:"objective" json:"objective,omitempty" shorthand:"true"`
	Options      map[string]any `yaml:"options" json:"options,omitempty"`
	Mix          []term         `yaml:"mix" json:"mix,omitempty"`
	Steps        int            `yaml:"steps" json:"steps,omitempty"`
	Epochs       float64        `yaml:"epochs" json:"epochs,omitempty"`
	Batch        int            `yaml:"batch" json:"batch,omitempty"`
	LearningRate float64        `yaml:"learning_rate" json:"learning_rate,omitempty"`
}

// term is an entry of a stage's mix.
type term struct {
	Objective string         `yaml:"objective" json:"objective" shorthand:"true"`
	Options   map[string]any `yaml:"options" json:"options,omitempty"`
	// Weight is 1 if the file leaves it out.
	Weight *float64 `yaml:"weight" json:"weight"`
}

// buildStage builds entry i of the pretrain list.
func (a *arm) buildStage(i int, s stage) (training.Stage, error) {
	key := fmt.Sprint("pretrain.", i)
	built := training.Stage{Steps: s.Steps, Epochs: s.Epochs, Batch: s.Batch, LearningRate: s.LearningRate}
	var err error
	switch {
	case s.Mix == nil:
		built.Name = s.Objective
		built.Objective, built.Version, err = a.buildObjective(key, s.Objective, s.Options)
	case s.Objective != "":
		err = a.errorf(key+".mix", "a stage has an objective or a mix, not both; list each in the mix")
	case len(s.Options) > 0:
		err = a.errorf(key+".options", "a mix has no options of its own; give them to one of its entries")
	default:
		built.Name = mixName
		built.Objective, built.Version, err = a.buildMix(key+".mix", s.Mix)
	}
	return built, err
}

// buildMix builds the mix at a key, and fills in the weights that were left out.
func (a *arm) buildMix(key string, terms []term) (mix pretrain.Mix, version string, err error) {
	if len(terms) == 0 {
		return nil, "", a.errorf(key, "it is empty; list its objectives, as in mix: [dpa, am]")
	}
	for i := range terms {
		t := &terms[i]
		termKey := fmt.Sprint(key, ".", i)
		if t.Weight == nil {
			t.Weight = new(1.0)
		}
		if *t.Weight <= 0 {
			const advice = "to train without this objective, leave it out of the mix"
			return nil, "", a.errorf(termKey+".weight", "%g is not above 0; %s", *t.Weight, advice)
		}
		objective, termVersion, err := a.buildObjective(termKey, t.Objective, t.Options)
		if err != nil {
			return nil, "", err
		}
		mix = append(mix, pretrain.Term{Name: t.Objective, Objective: objective, Weight: *t.Weight})
		version += termVersion
	}
	return mix, version, nil
}

// buildObjective builds the objective at a key. Its version changes with its options and with its plugin's file.
func (a *arm) buildObjective(key, name string, options map[string]any) (pretrain.Objective, string, error) {
	if name == "" {
		return nil, "", a.errorf(key, "it names no objective; `edscore objectives` lists them")
	}
	objective, err := a.experiment.registry.Build(name, options)
	if err != nil {
		return nil, "", a.errorf(key, "%w", err)
	}
	entry, _ := a.experiment.registry.Lookup(name)
	if entry.SHA256 != "" {
		a.plugins[name] = entry.SHA256
	}

	return objective, jsonKey(options, entry.SHA256), nil
}
