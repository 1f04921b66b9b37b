// Package sciedbert scores written answers with a BERT, after Liu et al., "Context
// Matters: A Strategy to Pre-train Language Model for Science Education".
//
// [Train] takes a Hugging Face checkpoint, continues its pre-training on a pyramid of
// corpora, fine-tunes it on scored answers, and tests it beside two baselines. [Result.Save]
// writes the model that was tested. An app scores with it through package score,
// which links no libtorch, or on a GPU through [Open].
//
// The package never prints, exits or panics. It reports through the logger and the
// progress callback of [training.Options].
package sciedbert
