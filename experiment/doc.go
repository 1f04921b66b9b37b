// Package experiment trains and tests models as an experiment describes, and writes a report that says whether to use
// them. It is what the commands edscore run and edscore inspect call.
//
// An experiment names some tables of data and a kind: "dpa" predicts test scores from interaction logs, and
// "sciedbert" scores written answers. It may compare several values of any settings. Each combination of those values
// is an arm, and the arm that does best on validation data has its model saved.
//
// [Load] reads an experiment from a YAML file, and [New] takes the same settings from Go. Then:
//
//   - [Experiment.Inspect] reads the data and says what it understood, without training.
//   - [Experiment.Run] trains every arm. It fills a folder with report.html, the figures as CSV, the learning curves
//     and the model.
//
// Running again with the same folder resumes a run that was interrupted. It also extends a run that has finished, if
// the experiment has gained arms or repeats.
//
// An experiment names objectives and never a program, so running someone's file runs none of their code. Your own
// objectives come in through [Options].Registry.
//
// The manual's page docs/experiments.md lists the settings and the files.
package experiment
