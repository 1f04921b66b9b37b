// Package sciedbert trains models that score written answers, after Liu et al., "Context
// Matters: A Strategy to Pre-train Language Model for Science Education".
//
// [Train] takes a Hugging Face checkpoint of BERT or one of its kin, continues its pre-training on corpora that go from
// general to specific, fine-tunes it on scored answers, and tests it beside two baselines. [Check] finds what would
// stop or spoil training, without doing any. [Suggest] chooses the first answers for a person to score.
//
// [Result.Save] writes the model that was tested. An app scores with it through package [score].
//
// The package never prints, exits or panics. It reports through the logger and the progress callback
// of [training.Options].
package sciedbert
