// Package edscore is the root of an SDK that trains models to score students' work, from a lot of that work and few
// scores. There are two kinds of model: one scores written answers, and the other reads logs of practice to
// predict test scores, who is at risk, and whether the next answer will be right.
//
// # Using a trained model
//
// These packages are pure Go. They need no C compiler, and are safe for concurrent use.
//
//   - [github.com/edscore-go/edscore/sciedbert/score] scores written answers.
//   - [github.com/edscore-go/edscore/dpa/predict] predicts from logs.
//   - [github.com/edscore-go/edscore/files] reads a user's answers or log for either.
//   - [github.com/edscore-go/edscore/evaluate] says how far to trust any system's predictions.
//
// # Training a model
//
// Most people train with the command edscore, which reads an experiment file and writes a model and a report. These
// packages do the same from Go. They too are pure Go.
//
//   - [github.com/edscore-go/edscore/experiment] runs a whole experiment, as the command does.
//   - [github.com/edscore-go/edscore/sciedbert] trains a model for written answers.
//   - [github.com/edscore-go/edscore/dpa] trains a model for logs.
//   - [github.com/edscore-go/edscore/training] has the options that those two share.
//   - [github.com/edscore-go/edscore/libtorch] adds GPUs and several machines, and is the only one that links C++.
//
// # Adding a way to pre-train
//
// An objective says what a model learns from work that has no scores. These packages are pure Go.
//
//   - [github.com/edscore-go/edscore/pretrain] defines objectives, and has the built-in ones.
//   - [github.com/edscore-go/edscore/registry] gives them the names that experiment files use.
//   - [github.com/edscore-go/edscore/plugins] offers them from a program of their own, and loads such programs.
//
// The folder docs has tutorials, guides and reference pages, which README.md lists.
package edscore
