// Package edscore turns plentiful unlabelled student work and a few labels into a scorer
// that an application can embed. It holds no code; these packages do:
//
//   - dpa predicts test scores from interaction logs.
//   - sciedbert scores written answers.
//   - training has the settings that those two share.
//   - experiment runs experiment files, as the edscore command does.
//   - pretrain, registry and plugins define, name and serve pre-training objectives, in pure Go.
package edscore
