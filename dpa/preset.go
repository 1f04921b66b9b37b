package dpa

// preset has every value that depends on [Config.Preset].
type preset struct {
	// model and finetune have the defaults of the user's settings. transformerWindow replaces model's for that encoder.
	model             Model
	transformerWindow int
	finetune          Finetune

	// paperFeatures keeps to the features and the scales of the paper's Table 1.
	paperFeatures bool
	// shortest is the length of the shortest history that is pre-trained on.
	shortest int
	// steps and batch are the defaults of pre-training, and steps of fine-tuning too. Zero sizes them for the data.
	steps, batch int
	// warmupShare, if set, is the most of pre-training's steps over which the learning rate rises.
	warmupShare             float64
	pretraining, finetuning regularisation

	// unhides has fine-tuning read the features that pre-training hid, since a small log can't teach every answer key.
	unhides bool
	// adaptsRates has fresh weights learn faster than pre-trained ones, and freezes the exercises' embeddings.
	adaptsRates bool
	// redraws goes on drawing the Performer's random features in fine-tuning.
	redraws bool
	// crop is the most of a history's start that fine-tuning drops, as a share.
	crop float64
	// smoothing, if set, makes the loss on a number the root of the squared error plus that. It is then nearly the
	// absolute error, which is what is reported.
	smoothing float64
	// learnsEarly and testsForward are the defaults of Finetune.Cutoffs and of Forward.
	learnsEarly, testsForward bool
}

// regularisation has the optimizer's weight decay, the limit of a gradient's norm, and the rate of its moving average.
type regularisation struct{ decay, clip, average float64 }

var presets = map[string]preset{
	PresetDefault: {
		model: Model{
			Window:         1024,
			Embedding:      64,
			Size:           Size{Layers: 2, Hidden: 64, Heads: 2, FeedForward: 128},
			Generator:      Size{Layers: 1, Hidden: 32, Heads: 1, FeedForward: 64},
			HeadWidth:      16,
			RandomFeatures: 32,
			Redraw:         1000,
		},
		transformerWindow: 1024,
		finetune:          Finetune{LearningRate: 1e-3, Patience: 10, Blend: new(true)},
		warmupShare:       0.1,
		pretraining:       regularisation{decay: 0.05, clip: 1, average: 0.98},
		finetuning:        regularisation{decay: 0.05, clip: 1, average: 0.97},
		unhides:           true,
		adaptsRates:       true,
		crop:              0.5,
		smoothing:         0.1,
		learnsEarly:       true,
		testsForward:      true,
	},
	PresetPaper: {
		model: Model{
			Window:         1024,
			Embedding:      256,
			Size:           Size{Layers: 4, Hidden: 256, Heads: 8, FeedForward: 1024},
			Generator:      Size{Layers: 4, Hidden: 64, Heads: 2, FeedForward: 256},
			HeadWidth:      64,
			RandomFeatures: 256,
			Redraw:         1000,
		},
		transformerWindow: 512,
		finetune: Finetune{
			Batch:        64,
			LearningRate: 1e-4,
			Every:        10,
			Patience:     30,
			Select:       5000,
			Blend:        new(false),
		},
		paperFeatures: true,
		shortest:      15,
		steps:         40 * 5000,
		batch:         64,
		redraws:       true,
	},
}

// preset returns that of a configuration which has been resolved.
func (c Config) preset() preset { return presets[c.Preset] }
