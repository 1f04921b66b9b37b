package sciedbert

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

// The first release wrote testdata/format-1-checkpoints, in bf16, when this training was stopped at the third step of
// fine-tuning. Its pre-training holds for the same test answers. Its fine-tuning had another validation split.
func TestFormat1CheckpointResumesAtItsPrecision(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1-checkpoints")))
	var data Data
	for i, a := range generate("", 60, 1) {
		if slices.Contains([]int{2, 15, 17, 19, 24, 27, 31, 32, 40, 56, 57, 58}, i) {
			data.Test = append(data.Test, a)
		} else {
			data.Train = append(data.Train, a)
		}
	}
	config := Config{Base: tinyBase, Pretrain: stages(4, pretrain.MLM{}), Finetune: Finetune{Steps: 6}}
	run := func(dir string) (trained []string, log string) {
		var text strings.Builder
		_, err := Train(t.Context(), data, config, training.Options{
			Dir:    dir,
			Logger: slog.New(slog.NewTextHandler(&text, nil)),
			Progress: func(p training.Progress) {
				if !p.Replayed && p.Done {
					trained = append(trained, p.Stage)
				}
			},
		})
		must(t, err)
		return trained, text.String()
	}
	trained, log := run(dir)
	saysSo := strings.Count(log, "from its start") == 1 && strings.Contains(log, "finetune is trained from its start")
	if !slices.Equal(trained, []string{"finetune"}) || !saysSo {
		t.Errorf("it trained %q, and logged:\n%s", trained, log)
	}

	// A folder that this recipe began gets no such line.
	fresh := t.TempDir()
	run(fresh)
	config.Finetune.Steps++
	if _, log := run(fresh); strings.Contains(log, "from its start") {
		t.Errorf("it logged:\n%s", log)
	}
}

// fd98909 wrote testdata/format-2-checkpoints when this training was stopped at the third step of fine-tuning.
func TestFormat2CheckpointResumes(t *testing.T) {
	t.Parallel()
	options := training.Options{Dir: t.TempDir()}
	must(t, os.CopyFS(options.Dir, os.DirFS("testdata/format-2-checkpoints")))
	var trained []int
	options.Progress = func(p training.Progress) {
		if !p.Replayed && !p.Done {
			trained = append(trained, p.Step)
		}
	}
	config := Config{Base: tinyBase, Pretrain: stages(4, pretrain.MLM{}), Finetune: Finetune{Steps: 6}}
	_, err := Train(t.Context(), Data{Train: generate("", 60, 1)}, config, options)
	must(t, err)
	if !slices.Equal(trained, []int{4, 5, 6}) {
		t.Errorf("it took the steps %v", trained)
	}
}

// format2 has the answers that each model in testdata/format-2 is held to.
func format2() map[string][]Answer {
	plain := answersOf(generate("", 6, 7))
	return map[string][]Answer{
		// An item whose scores are a quantity, n-grams alone, and relative attention with a tokenizer.json.
		"quantity":      plain,
		"baseline":      plain,
		"deberta":       plain,
		"frozen":        plain,
		"new-questions": append(answersOf(referenced(0, 1, 2)), answersOf(referenced(100, 1, 3))...),
		// Two rubrics, with guards, a blend of three parts, and encoders that share their word embeddings.
		"rubric": append(answersOf(generate("a", 3, 7)),
			Answer{Item: "b", Text: "metal conducts and the soup is hot"},
			Answer{Item: "b", Text: "it gets cold metal heat conducts soup spoon glass moves"},
			Answer{Item: "b", Text: "Die Wärme geht vom Wasser zum Löffel"},
		),
		// An entailment head, which also scores new questions, here by two references.
		"entailment": append(answersOf(referenced(0, 2, 2)),
			Answer{Item: "new", Text: "it is metal", Reference: score.References("air", "metal")},
		),
	}
}

// The models in testdata/format-2 and their scores are a promise: never write them again.
func TestFormat2StillOpens(t *testing.T) {
	t.Parallel()
	for name, asked := range format2() {
		dir := filepath.Join("testdata", "format-2", name)
		want := readJSON[[]score.Score](t, dir+".json")
		got := mustScore(t, open(t, dir), asked...)
		withoutNewDoubts(want, got)
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// format3 has the answers that the model in testdata/format-3 is held to. Its item "kept" is from an earlier model, and
// takes tags as typed. Its item "held" missed the bars. Both remember their marks.
func format3() []Answer {
	answers := slices.Concat(answersOf(generate("kept", 3, 1)), answersOf(generate("held", 3, 7)))
	for _, item := range []string{"kept", "held"} {
		answers = append(answers, Answer{Item: item, Text: "<p>heat moves</p><p>and metal conducts</p>"})
	}
	return answers
}

func TestFormat3StillOpens(t *testing.T) {
	t.Parallel()
	want := readJSON[[]score.Score](t, "testdata/format-3.json")
	got := mustScore(t, open(t, "testdata/format-3"), format3()...)
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4)); diff != "" {
		t.Error(diff)
	}
}

// withoutNewDoubts takes from some scores the reason and the note for low confidence, which their recordings lack.
// A score that was flagged must still be.
func withoutNewDoubts(recorded, scores []score.Score) {
	for i := range scores {
		s := &scores[i]
		if s.Reasons.Has(score.ReasonLowConfidence) && s.Review {
			s.Reasons &^= score.ReasonLowConfidence
			s.Review = recorded[i].Review
			s.Note = recorded[i].Note
		}
		withoutNewDoubts(recorded[i].Criteria, s.Criteria)
	}
}
