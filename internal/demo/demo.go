// Package demo embeds the written answers that the demo trains on. They are model-written and
// model-labelled: no student wrote them and no teacher scored them.
package demo

import (
	"embed"
	"io/fs"
)

//go:embed answers.csv unscored.csv experiment.yaml README.md
var files embed.FS

// Files holds answers.csv (id, item, question, text, score), unscored.csv (the same without
// score), experiment.yaml, which trains on them, and README.md, which gives the rubrics.
var Files fs.FS = files
