// Package dpa predicts test scores from interaction logs, after Kim et al.,
// "Knowledge Transfer by Discriminative Pre-training for Academic Performance
// Prediction" (2021).
//
// [Train] pre-trains on every history, fine-tunes on the few scores, and tests
// the outcome by cross-validation beside simple baselines. A score may be a yes or a no, and
// without any the model learns to predict each student's next answer. [Result.Save] writes
// the model, which an app uses through package predict. That links no libtorch; for a GPU, use [Open].
package dpa
