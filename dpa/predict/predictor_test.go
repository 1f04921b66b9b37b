package predict_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/simulate"
)

const model = "../testdata/format-1"

func open(t testing.TB, dir string, options ...predict.Option) *predict.Predictor {
	t.Helper()
	predictor, err := predict.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = predictor.Close() })
	return predictor
}

func mustPredict(t testing.TB, predictor *predict.Predictor, histories ...predict.History) []predict.Estimate {
	t.Helper()
	estimates, err := predictor.Predict(t.Context(), histories)
	if err != nil {
		t.Error(err)
	}
	return estimates
}

func histories(n int) (list []predict.History) {
	world := simulate.New(1, 30)
	for i := range n {
		h, _ := world.Student(i)
		list = append(list, h)
	}
	return list
}

// The models in testdata and their predictions are a promise: never write them again. libtorch made those of format 1.
// The members in format-2 have both kinds of baseline. Those in format-2-early have blends for early moments.
// In format-2-outcomes are two of yes or no, a student feature, a hashed exercise and the next answer.
// The one in format-3 counts days of a course, has bands of calibration, reads a row for each skill as one, and
// blends forecasts with its networks. format-3-tutor has times, several skills, and exercises placed by wording.
func TestEveryFormatOpensAndPredictsTheSame(t *testing.T) {
	for _, name := range []string{
		"format-1", "format-2", "format-2-early", "format-2-outcomes", "format-2-baseline", "format-2-next", "format-3",
		"format-3-tutor",
	} {
		t.Run(name, func(t *testing.T) { predictsAsRecorded(t, "../testdata/"+name) })
	}
}

func predictsAsRecorded(t *testing.T, model string) {
	var recorded struct {
		Histories []predict.History
		Estimates []predict.Estimate
		// Chances are those of the first history's interactions.
		Chances []float64
		// Exercises are described before those interactions, and Skills is the mastery after them.
		Exercises []predict.Exercise
		Skills    []predict.Skill
	}
	text, err := os.ReadFile(model + ".json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &recorded); err != nil {
		t.Fatal(err)
	}
	if recorded.Chances != nil {
		predictor, err := open(t, model).WithExercises(t.Context(), recorded.Exercises)
		if err != nil {
			t.Fatal(err)
		}
		session, err := predictor.NewSession(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got, err := session.Add(t.Context(), recorded.Histories[0].Interactions...)
		isClose := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
		if err != nil || !slices.EqualFunc(got, recorded.Chances, isClose) {
			t.Errorf("got the chances %v (%v), want %v", got, err, recorded.Chances)
		}
		skills, err := session.Skills(time.Time{})
		isSame := func(a, b predict.Skill) bool { return isClose(a.Low, b.Low) && isClose(a.High, b.High) }
		if err != nil || recorded.Skills != nil && !slices.EqualFunc(skills, recorded.Skills, isSame) {
			t.Errorf("got the skills %v (%v), want %v", skills, err, recorded.Skills)
		}
	}
	if recorded.Chances != nil && recorded.Estimates == nil { // It predicts only the next answer.
		return
	}
	for precision, tolerance := range map[string]float64{"fp32": 1e-3, "int8": 2} { // on scores of up to 990
		same := func(a, b predict.Estimate) bool {
			distance := math.Abs(a.Value-b.Value) + math.Abs(a.Low-b.Low) + math.Abs(a.High-b.High)
			return distance < tolerance && a.Interactions == b.Interactions && a.Note == b.Note
		}
		got := mustPredict(t, open(t, model, predict.WithPrecision(precision)), recorded.Histories...)
		if len(got) == 0 || !slices.EqualFunc(got, recorded.Estimates, same) {
			t.Errorf("%s: got %+v, want %+v", precision, got, recorded.Estimates)
		}
	}
}

func TestAnEstimateDependsOnNeitherBatchNorThreads(t *testing.T) {
	list := histories(50)
	for _, precision := range []string{"fp32", "int8"} {
		want := mustPredict(t, open(t, model, predict.WithPrecision(precision), predict.WithThreads(1)), list...)
		predictor := open(t, model, predict.WithPrecision(precision), predict.WithThreads(5))
		var callers sync.WaitGroup
		for i, h := range list {
			callers.Go(func() {
				if got := mustPredict(t, predictor, h); !slices.Equal(got, want[i:i+1]) {
					t.Errorf("%s: %+v alone, and %+v in a batch", precision, got, want[i])
				}
			})
		}
		callers.Wait()
	}
}

// long returns a history of n interactions.
func long(n int) predict.History {
	list := histories(50)
	h := list[slices.IndexFunc(list, func(h predict.History) bool { return len(h.Interactions) >= n })]
	return predict.History{Interactions: h.Interactions[:n:n]}
}

func TestEachNoteHasItsReason(t *testing.T) {
	predictor := open(t, model)
	usual := long(20).Interactions
	unseen := predict.History{Interactions: append(usual, predict.Interaction{Exercise: "new"})}
	untimed := predict.History{
		Interactions: append(usual, predict.Interaction{Exercise: "q1"}),
		TakenAt:      usual[19].Time.Add(time.Hour),
	}
	bare := predict.History{Interactions: []predict.Interaction{{Exercise: "q1"}}}
	for _, c := range []struct {
		history predict.History
		reason  predict.Reasons
		name    string
	}{
		{long(20), 0, ""},
		{predict.History{}, predict.ReasonEmpty, "empty"},
		{long(60), predict.ReasonTooLong, "too_long"},
		{unseen, predict.ReasonUnseenExercises, "unseen_exercises"},
		{untimed, predict.ReasonUntimed, "untimed"},
		{bare, predict.ReasonShort | predict.ReasonMissingFeatures, "short,missing_features"},
	} {
		got := mustPredict(t, predictor, c.history)[0]
		if got.Reasons != c.reason || got.Reasons.String() != c.name || (got.Note == "") != (c.reason == 0) {
			t.Errorf("got the reasons %q with the note %q, want %q", got.Reasons, got.Note, c.name)
		}
	}
}

// BenchmarkPredict takes one history of 100 interactions. EDSCORE_MODEL may name a model to use.
func BenchmarkPredict(b *testing.B) {
	predictor := open(b, cmp.Or(os.Getenv("EDSCORE_MODEL"), model))
	h := long(100)
	b.Run("one caller", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			mustPredict(b, predictor, h)
		}
	})
	b.Run("many callers", func(b *testing.B) {
		b.SetParallelism(16)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				mustPredict(b, predictor, h)
			}
		})
	})
}
