package sciedbert

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// The first release wrote testdata/format-1-checkpoints, in bf16, when this training was stopped at the third step of
// fine-tuning. That stage is found only by way of the key of the stage before it.
func TestFormat1CheckpointResumesAtItsPrecision(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1-checkpoints")))
	var trained []string
	options := training.Options{Dir: dir, Progress: func(p training.Progress) {
		if !p.Replayed && !p.Done {
			trained = append(trained, fmt.Sprint(p.Stage, " ", p.Step))
		}
	}}
	config := Config{Base: tinyBase, Pretrain: stages(4, pretrain.MLM{}), Finetune: Finetune{Steps: 6}}
	_, err := Train(t.Context(), Data{Train: generate("", 60, 1)}, config, options)
	must(t, err)
	if !slices.Equal(trained, []string{"finetune 4", "finetune 5", "finetune 6"}) {
		t.Errorf("it took the steps %q", trained)
	}
}
