package sciedbert

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// withEntailment returns a copy of a tiny checkpoint that classifies entailment, and transformers' logits for one pair.
func withEntailment(t *testing.T, modelType string) (dir string, logits []float32) {
	t.Helper()
	from := filepath.Join("testdata", "architectures", modelType)
	if modelType == "bert" {
		from = tinyBase
	}
	b := load(t, from)
	dir = filepath.Join(t.TempDir(), "nli")
	head := readArrays(t, filepath.Join("testdata", "entailment", modelType+".safetensors"))
	file := b.Architecture.Export(b.Weights, b.Config)
	maps.Copy(file, head)
	var err error
	b.Weights, err = b.Architecture.Import(file, b.Config)
	must(t, err)
	labels := `{"id2label": {"0": "CONTRADICTION", "1": "ENTAILMENT", "2": "NEUTRAL"},`
	b.ConfigJSON = []byte(strings.Replace(string(b.ConfigJSON), "{", labels, 1))
	b.entailment, err = findEntailment(b.ConfigJSON, b.Weights.Classifier)
	must(t, err)
	must(t, b.save(dir))
	return dir, head["logits"].Data
}

var subjects = []string{"heat", "metal", "water", "glass", "air", "soup"}

// referenced writes answers to questions that each have one subject as their reference.
// An answer is right if it names that.
func referenced(first, items, each int) (scored []Scored) {
	for item := first; item < first+items; item++ {
		rng := rand.New(rand.NewPCG(uint64(item), 0))
		subject := item % len(subjects)
		for i := range each {
			named, label := subject, "right"
			if rng.IntN(2) == 0 {
				named = (subject + 1 + rng.IntN(len(subjects)-1)) % len(subjects)
				label = "wrong"
			}
			filler := strings.Fields("it so the is a and hot cold")
			text := fmt.Sprint(filler[i%8], " ", filler[i/8%8], " ", subjects[named])
			scored = append(scored, Scored{
				Answer: Answer{Item: fmt.Sprint("q", item), Text: text, Reference: subjects[subject]},
				Score:  label,
			})
		}
	}
	return scored
}

func TestEntailmentHeadStartsAsTransformersComputesIt(t *testing.T) {
	t.Parallel()
	train := referenced(0, 2, 12)
	train[0].Score, train[12].Score = "contradictory", "contradictory"
	for _, modelType := range nn.ModelTypes() {
		base, logits := withEntailment(t, modelType)
		r := mustTrain(t, Data{Train: train}, Config{
			Base:     base,
			Split:    Split{Untested: true, Validation: 1e-9},
			Finetune: Finetune{Steps: 1, LearningRate: 1e-12, Blend: new(false), NewItems: new(false)},
		})
		if !r.Overview.Entailment || r.Overview.Encoder != EncoderShared {
			t.Fatalf("%s: %+v", modelType, r.Overview)
		}
		a := Answer{Item: "q0", Text: "heat moves into the spoon", Question: "why?", Reference: "the metal conducts"}
		// The labels are contradictory, right and wrong, and so in the order of the classifier's outputs.
		var got []float64
		for _, p := range mustScore(t, open(t, save(t, r)), a)[0].Probabilities {
			got = append(got, p.P)
		}
		weight := r.model.Items[0].Blend[0].Weight
		want := linear.Softmax([]float64{
			weight * float64(logits[0]),
			weight * float64(logits[1]),
			weight * float64(logits[2]),
		})
		if !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s: got %v, want %v", modelType, got, want)
		}
	}
}

func TestEntailmentIsMatchedToLevels(t *testing.T) {
	t.Parallel()
	e := entailment{entails: 1, contradicts: 0, others: []int{0, 2}}
	scores := &answers.Item{Scale: method.Scale{Levels: []string{"0", "1", "4"}, Values: []float64{0, 1, 4}}}
	labels := &answers.Item{Scale: method.Scale{Levels: []string{"no", "yes"}}, Best: "yes"}
	for _, c := range []struct {
		item  *answers.Item
		level int
		want  map[int]float64
	}{
		{scores, 0, map[int]float64{0: 0.5, 1: 0, 2: 0.5}},
		{scores, 1, map[int]float64{0: 0.375, 1: 0.25, 2: 0.375}},
		{scores, 2, map[int]float64{0: 0, 1: 1, 2: 0}},
		{labels, 0, map[int]float64{0: 0.5, 1: 0, 2: 0.5}},
		{labels, 1, map[int]float64{0: 0, 1: 1, 2: 0}},
	} {
		if got := e.shares(c.item, c.level); !maps.Equal(got, c.want) {
			t.Errorf("level %s has the shares %v, want %v", c.item.Levels[c.level], got, c.want)
		}
	}
}

func TestEntailmentHeadNeedsReferences(t *testing.T) {
	t.Parallel()
	base, _ := withEntailment(t, "bert")
	o, err := Check(t.Context(), Data{Train: generate("", 30, 1)}, Config{Base: base})
	must(t, err)
	warns := strings.Contains(fmt.Sprint(o.Warnings), "entailment head is not used")
	if o.Entailment || o.Pooling != PoolingMean || !warns {
		t.Errorf("%+v", o)
	}
}

func TestNewQuestionsAreScoredByTheirReferences(t *testing.T) {
	t.Parallel()
	data := Data{Train: referenced(0, 30, 40), Test: referenced(100, 12, 30)}
	r := mustTrain(t, data, Config{Finetune: Finetune{Epochs: 30, Patience: 30, Batch: 32}})
	confidence := 0.0
	for _, p := range r.HeldOut.Cases {
		confidence += p.Model().Confidence / float64(len(r.HeldOut.Cases))
		if !strings.HasPrefix(p.Model().Note, "the question is new") || !strings.HasPrefix(p.Target, "q1") {
			t.Fatalf("%+v", p)
		}
	}
	accuracy := r.Mean("model", "accuracy")
	if tfidf := r.Mean(
		"tfidf",
		"accuracy",
	); !(accuracy > 0.9 && tfidf < 0.7 && r.HeldOut.Validation["new_item_validation_accuracy"] > 0.85) {
		t.Errorf(
			"accuracy %.3f, tfidf's %.3f, on held-out questions %.3f",
			accuracy,
			tfidf,
			r.HeldOut.Validation["new_item_validation_accuracy"],
		)
	}
	if math.Abs(confidence-accuracy) > 0.06 {
		t.Errorf("confidence is %.3f, and accuracy %.3f", confidence, accuracy)
	}
	sameAsTested(t, r)

	scorer := open(t, save(t, r))
	if got := scorer.Info().NewItem; got == nil || !slices.Equal(got.Levels, []string{"right", "wrong"}) {
		t.Errorf("new items have the scale %+v", got)
	}
	ask := func(text string, references ...string) score.Score {
		return mustScore(t, scorer, Answer{Item: "new", Text: text, Reference: score.References(references...)})[0]
	}
	got := ask("it is metal")
	advises := strings.Contains(got.Note, "give a reference")
	if got.Prediction != "" || got.Reasons != score.ReasonUnknownItem || !advises {
		t.Errorf("without a reference: %+v", got)
	}
	// An answer is as good as it is by the reference that suits it best, wherever that stands.
	for _, text := range []string{"it is metal", "it is air", "it is soup"} {
		best := max(ask(text, "air").Probabilities[0].P, ask(text, "metal").Probabilities[0].P)
		for _, both := range []score.Score{ask(text, "air", " ", "metal"), ask(text, "metal", "air")} {
			if both.Probabilities[0].P != best || (both.Prediction == "right") != (text != "it is soup") {
				t.Errorf("%q by two references: %+v, and %v by the better", text, both, best)
			}
		}
	}
}

// Each question has a usual label of its own, which can be learned from its reference but
// tells nothing of a new question's.
func TestConfidenceOnNewQuestionsComesFromHeldOutOnes(t *testing.T) {
	t.Parallel()
	train := referenced(0, 60, 24)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range train {
		item := i / 24
		train[i].Reference = fmt.Sprint(subjects[item%6], " ", subjects[item/6%6], " ", subjects[item/36])
		switch i % 24 {
		case 0:
			train[i].Score = []string{"right", "wrong"}[rng.IntN(2)]
		case 1:
			train[i].Score = map[string]string{"right": "wrong", "wrong": "right"}[train[i-1].Score]
		default:
			train[i].Score = train[24*item].Score
		}
	}
	r := mustTrain(t, Data{Train: train}, Config{Finetune: Finetune{
		Epochs:   12,
		Patience: 12,
		Batch:    32,
		Blend:    new(false),
	}})
	scorer := open(t, save(t, r))
	known := 0.0
	unseen := 0.0
	for _, p := range r.HeldOut.Cases {
		a := answerOf(p)
		a.Item = "new"
		known += p.Model().Confidence / float64(len(r.HeldOut.Cases))
		unseen += mustScore(t, scorer, a)[0].Confidence / float64(len(r.HeldOut.Cases))
	}
	if !(known > 0.8 && unseen < 0.68) {
		t.Errorf("mean confidence is %.3f on known questions, and %.3f on new ones", known, unseen)
	}
}

func TestNewItemsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	data := Data{Train: referenced(0, 8, 10), Test: referenced(100, 1, 5)}
	_, err := Check(t.Context(), data, Config{Base: tinyBase, Finetune: Finetune{NewItems: new(false)}})
	wantError(t, err, "no test answer is to an item that has training answers")
}
