// Package edscore turns plentiful unlabelled student work and a few labels into a scorer
// that an application can embed. It holds no code; these packages do:
//
//   - sciedbert/score and dpa/predict use a saved model in an app, in pure Go.
//   - sciedbert trains a model that scores written answers.
//   - dpa trains a model that predicts test scores from interaction logs.
//   - training has the settings that the two kinds of training share.
//   - experiment runs experiment files, as the edscore command does.
//   - pretrain, registry and plugins define, name and serve pre-training objectives, in pure Go.
package edscore
