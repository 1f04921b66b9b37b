package pretrain

import "fmt"

// Builtins returns the factories of the built-in objectives.
func Builtins() []Factory {
	return []Factory{
		{
			Name:    "mlm",
			Doc:     "Masked language modelling, with BERT's 80/10/10 rule",
			Options: mlmOptions(),
			New:     checked(mlmFrom),
		},
		{
			Name:    "rtd",
			Doc:     "Replaced-token discrimination: tell a small generator's samples from the original values",
			Options: rtdOptions(),
			New:     checked(rtdFrom),
		},
		{
			Name:    "dpa",
			Doc:     "Discriminative pre-training for academic performance prediction: rtd under the paper's name",
			Options: rtdOptions(),
			New:     checked(rtdFrom),
		},
		{
			Name:    "ae",
			Doc:     "Autoencoding: reconstruct the unmasked input",
			Options: []Option{{Name: "features", Type: Strings, Doc: "the features to reconstruct; by default all"}},
			New:     checked(func(o Options) AE { return AE{Features: o.Strings("features")} }),
		},
		{
			Name:    "am",
			Doc:     "Assessment modelling: predict masked features",
			Options: amOptions(),
			New:     checked(amFrom),
		},
		{
			Name:    "dpa60",
			Doc:     "dpa with the discriminator's loss on the masked positions only",
			Options: rtdOptions(),
			New:     checked(func(o Options) DPA60 { return DPA60(rtdFrom(o)) }),
		},
		{
			Name:    "ram",
			Doc:     "Replaced assessment modelling: predict the original values where a small generator filled them",
			Options: ramOptions(),
			New:     checked(ramFrom),
		},
		{
			Name:    "aam",
			Doc:     "All-tokens assessment modelling: ram with a prediction at every position",
			Options: ramOptions(),
			New:     checked(func(o Options) AAM { return AAM(ramFrom(o)) }),
		},
		{
			Name: "future",
			Doc:  "Cut a history at a moment, and forecast how much the student did after it, how long and how well",
			New:  func(Options) (Objective, error) { return Future{}, nil },
		},
	}
}

var (
	maskOption = Option{
		Name: "mask",
		Type: Strings,
		Doc:  "the features to mask; by default token on text, and response (or else correctness) on logs",
	}
	ratioOption = Option{
		Name: "ratio",
		Type: Float,
		Doc:  "the share of positions to mask; by default 0.6 on logs and 0.15 on text",
	}
)

func mlmOptions() []Option {
	return []Option{
		maskOption,
		{Name: "ratio", Type: Float, Default: textRatio, Doc: "the share of positions to predict"},
		{
			Name:    "random",
			Type:    Float,
			Default: bertShare,
			Doc:     "the share of those that get a random value instead of a mask",
		},
		{Name: "keep", Type: Float, Default: bertShare, Doc: "the share of those that keep their value"},
	}
}

func mlmFrom(o Options) MLM {
	return MLM{
		Mask:   o.Strings("mask"),
		Ratio:  o.Float("ratio"),
		Random: new(o.Float("random")),
		Keep:   new(o.Float("keep")),
	}
}

func rtdOptions() []Option {
	return []Option{
		maskOption,
		ratioOption,
		{
			Name: "lambda",
			Type: Float,
			Doc:  "the weight of the discriminator's loss; by default 1 on logs and 50 on text",
		},
		{
			Name:    "tolerance",
			Type:    Float,
			Default: defaultTolerance,
			Doc:     "how near a continuous sample must be to count as original, on the feature's scale of 0 to 1",
		},
	}
}

func rtdFrom(o Options) RTD {
	return RTD{
		Mask:      o.Strings("mask"),
		Ratio:     o.Float("ratio"),
		Lambda:    o.Float("lambda"),
		Tolerance: o.Float("tolerance"),
	}
}

func amOptions() []Option {
	return []Option{
		maskOption,
		ratioOption,
		{
			Name:    "tower",
			Type:    String,
			Default: Large.String(),
			Choices: []string{Large.String(), Small.String()},
			Doc:     "the encoder to train: the discriminator's size or the generator's",
		},
	}
}

func amFrom(o Options) AM {
	am := AM{Mask: o.Strings("mask"), Ratio: o.Float("ratio")}
	if o.String("tower") == Small.String() {
		am.Tower = Small
	}
	return am
}

func ramOptions() []Option {
	return []Option{
		maskOption,
		ratioOption,
		{Name: "lambda", Type: Float, Default: 1.0, Doc: "the weight of the large model's loss"},
	}
}

func ramFrom(o Options) RAM {
	return RAM{Mask: o.Strings("mask"), Ratio: o.Float("ratio"), Lambda: o.Float("lambda")}
}

// builtin is an objective whose settings can be checked without a schema.
type builtin interface {
	Objective
	check() error
}

// checked makes a factory's New. It refuses the values that a struct would take
// to mean "the default", since someone who writes "ratio: 0" doesn't mean 0.6.
func checked[T builtin](build func(Options) T) func(Options) (Objective, error) {
	return func(o Options) (Objective, error) {
		for _, name := range []string{"ratio", "lambda", "tolerance"} {
			if o.Has(name) && o.Float(name) <= 0 {
				return nil, fmt.Errorf("%s is %v; it must be above 0", name, o.Float(name))
			}
		}
		for _, name := range []string{"mask", "features"} {
			if o.Has(name) && len(o.Strings(name)) == 0 {
				return nil, fmt.Errorf("%s is empty; name a feature, or leave the option out", name)
			}
		}
		objective := build(o)
		if err := objective.check(); err != nil {
			return nil, err
		}
		return objective, nil
	}
}
