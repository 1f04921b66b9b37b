// Package training holds the settings and reports that packages dpa and sciedbert share.
//
// A [Stage] is one stage of pre-training, with an objective from package pretrain. [Options] says where a run trains
// and where it keeps its checkpoints. While it trains, Options.Progress gets a [Progress] after every step. About 200
// of a stage's reports, or one in every 100 steps of a long stage, have a [Point] of its learning curve and [Metrics]
// for each head. A finished stage is summed up by a [StageResult].
package training
