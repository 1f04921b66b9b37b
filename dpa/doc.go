// Package dpa predicts test scores from interaction logs, after Kim et al.,
// "Knowledge Transfer by Discriminative Pre-training for Academic Performance
// Prediction" (2021).
//
// [Train] pre-trains on every history, fine-tunes on the few scores, and tests
// the outcome by cross-validation beside simple baselines. [Result.Save] writes
// the model, and [Open] loads it as a [Predictor] for an application.
package dpa
