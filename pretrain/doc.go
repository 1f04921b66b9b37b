// Package pretrain defines what a pre-training objective is, and holds the built-in ones.
//
// A sentence and a student's history are both sequences whose positions carry
// features. An [Objective] reads a [Schema] and gives a [Plan]: what the model sees and
// which heads it has. Then, for each [Batch], it gives a [Task]: the corrupted
// sequences and each head's targets. The trainer owns the models and their gradients, so
// one objective serves both text and logs. A head has a built-in loss, or is [Custom] and brings a [LossFunction].
//
// The built-ins are [MLM], [RTD] (also called [DPA]), [AE], [AM], and the ablations
// [DPA60], [RAM] and [AAM]. Their zero values follow the papers. A [Mix] trains several
// objectives in every step, each with its weight.
//
// To train with an objective, put it in a stage of package training. To name it in an
// experiment file, give it a [Factory]; [Builtins] lists those of the built-ins.
// Package pretraintest checks that an objective keeps the contract.
package pretrain
