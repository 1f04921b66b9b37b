package ideas

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
)

const width = 64

// lexicon has a random state for each word, by its number.
func lexicon(words int) (states []States) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range words {
		state := make(States, width)
		for j := range state {
			state[j] = float32(rng.NormFloat64())
		}
		states = append(states, state)
	}
	return states
}

// answersOf writes answers of eight words, drawn from all of a lexicon.
func answersOf(words []States, count int, seed uint64) (answers []States) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range count {
		var answer States
		for range 8 {
			answer = append(answer, words[rng.IntN(len(words))]...)
		}
		answers = append(answers, answer)
	}
	return answers
}

func find(t *testing.T, answers, references []States) (*Set, [][]float32, ml.Device) {
	t.Helper()
	device := devices.CPU.NewDevice(ml.Options{})
	t.Cleanup(device.Close)
	s, features, err := Find(t.Context(), device, answers, references, width, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s, features, device
}

func TestNoIdeaIsWhatOnlyOneStudentWrote(t *testing.T) {
	words := lexicon(11)
	secret := slices.Repeat(words[10], 60)
	s, _, device := find(t, append(answersOf(words[:10], 20, 1), secret), nil)
	strengths, err := s.strengths(t.Context(), device, []States{secret, words[0]})
	if err != nil || slices.Max(strengths[0]) > 0.9 || slices.Max(strengths[1]) < 0.99 {
		t.Errorf(
			"one student's word has %.2f, and a common word %.2f (%v)",
			slices.Max(strengths[0]),
			slices.Max(strengths[1]),
			err,
		)
	}
}

func TestTheAnswersThatIdeasComeFromHaveNoMoreOfThem(t *testing.T) {
	words := lexicon(200)
	s, own, device := find(t, answersOf(words, 30, 1), nil)
	fresh, err := s.Features(t.Context(), device, answersOf(words, 300, 2))
	if err != nil {
		t.Fatal(err)
	}
	undiscounted, _ := s.Features(t.Context(), device, answersOf(words, 30, 1))
	mean := func(features [][]float32) float64 {
		return stat.Mean(stats.Convert[float64](slices.Concat(features...)), nil)
	}
	if gap, was := mean(own)-mean(fresh), mean(undiscounted)-mean(fresh); math.Abs(gap) > was/3 {
		t.Errorf("they lead new answers by %.3f, and by %.3f if each is measured against itself", gap, was)
	}
}

func TestThePriorFavoursWhatAReferenceSays(t *testing.T) {
	words := lexicon(40)
	reference := slices.Concat(words[:4]...)
	s, _, device := find(t, answersOf(words, 60, 1), []States{reference})
	features, err := s.Features(
		t.Context(),
		device,
		[]States{slices.Concat(words[2], words[0]), slices.Concat(words[8:10]...), nil},
	)
	if err != nil {
		t.Fatal(err)
	}
	expected := lists.Map(
		append(s.References, features...),
		func(own []float32) float64 { return linear.DenseRow(own).Dot(s.Prior) },
	)
	if slices.Reverse(expected); !slices.IsSorted(expected) {
		t.Errorf("nothing, other words, half of the reference and all of it are expected to earn %.2f", expected)
	}
}

func TestASetLoadsAsItWas(t *testing.T) {
	answers := answersOf(lexicon(40), 30, 1)
	s, _, device := find(t, answers, nil)
	var loaded Set
	if err := loaded.Load(s.Vectors(), width); err != nil {
		t.Fatal(err)
	}
	want, _ := s.Features(t.Context(), device, answers)
	if got, err := loaded.Features(t.Context(), device, answers[7:8]); err != nil || !slices.Equal(got[0], want[7]) {
		t.Errorf("alone and from the loaded set, an answer has other features (%v)", err)
	}
	for name := range s.Vectors() {
		damaged := s.Vectors()
		damaged[name] = damaged[name][1:]
		if loaded.Load(damaged, width) == nil {
			t.Errorf("a short %s is accepted", name)
		}
	}
}
