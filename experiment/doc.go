// Package experiment runs experiment files: it reads their tables, trains every arm
// with dpa or sciedbert, and writes the results, the report and the model to ship.
//
// An experiment file names objectives and never a program, so running someone's
// file runs none of their code.
package experiment
