// Package dpa trains models that predict test scores from interaction logs, after Kim et al.,
// "Knowledge Transfer by Discriminative Pre-training for Academic Performance Prediction" (2021).
//
// [Train] pre-trains on every history, fine-tunes on the few scores, and tests the model by cross-validation
// beside simple baselines. A score may also be a yes or a no. With no scores at all, the model learns to predict
// each student's next answer. [Check] finds what would stop or spoil training, without doing any.
//
// [Result.Save] writes the model. An app predicts with it through package [predict].
//
// The package never prints, exits or panics. It reports through the logger and the progress callback
// of [training.Options].
package dpa
