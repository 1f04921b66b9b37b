package evidence

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/training"
)

// Kind is what a study needs of the evidence of one training. E is the type itself: *[Logs] or *[Answers].
type Kind[E any] interface {
	// Pool joins this first repeat with the later ones, so that a figure of the result is the mean of theirs.
	Pool(later []E) E
	// TestKey is equal for trainings that were tested on the same cases, in the same folds, by the same metric.
	TestKey() string
	// ValidationError chooses among arms. Lower is better.
	ValidationError() float64
	Headline() Headline
	// Rows returns the training's part of results.csv.
	Rows() []Row
	AgainstBaselines() []Difference
	// AgainstModel compares the model with that of another arm, which had the same test.
	AgainstModel(other E) Difference
}

// Headline is the figure by which arms are compared. Its values are NaN for an arm that had no test.
type Headline struct {
	Metric Metric
	Value  float64
	// Baseline is the one that did best in the test.
	Baseline      Method
	BaselineValue float64
}

func noHeadline(metric Metric) Headline {
	return Headline{Metric: metric, Value: math.NaN(), BaselineValue: math.NaN()}
}

// Curve is the learning curve of one stage of pre-training or fine-tuning.
type Curve struct {
	Stage string
	// ID is the same for a stage that several arms share.
	ID     string
	Points []Point
}

// Point is what was logged at one step. Metrics is nil if the step came from a checkpoint that holds none.
type Point struct {
	training.Point
	Metrics *training.Metrics
}

// Setup is what is known of an arm besides its predictions.
type Setup struct {
	Name    string
	Choices []settings.Choice
	Seed    uint64
	// Labels is the share of the labels that the arm used.
	Labels float64
	// Stages and Curves are those of the first repeat.
	Stages []training.StageResult
	Curves []Curve
	// PretrainedDir is where the arm's encoders are in the run's folder.
	PretrainedDir string
}

// Arm is what is known of a trained arm of either kind. Its figures are means over its repeats.
type Arm struct {
	Setup
	Repeats  int
	Headline Headline
	// Deviation is the standard deviation of the headline figure between repeats. It is NaN for one repeat.
	Deviation       float64
	ValidationError float64
	// Rows is the arm's part of results.csv, once the study has been concluded.
	Rows    []Row
	testKey string
}

// Trained is an arm with the evidence of its repeats.
type Trained[E Kind[E]] struct {
	*Arm
	// First is the repeat whose model may be shipped. Pooled gives the means over all the repeats.
	First, Pooled E
	repeats       []E
}

// NewTrained sums up the repeats of an arm, of which there is at least one.
func NewTrained[E Kind[E]](setup Setup, repeats []E) *Trained[E] {
	first := repeats[0]
	pooled := first.Pool(repeats[1:])
	var headlines []float64
	for _, repeat := range repeats {
		headlines = append(headlines, repeat.Headline().Value)
	}
	arm := &Arm{
		Setup:           setup,
		Repeats:         len(repeats),
		Headline:        pooled.Headline(),
		Deviation:       stat.StdDev(headlines, nil),
		ValidationError: meanOf(repeats, E.ValidationError),
		testKey:         first.TestKey(),
	}
	return &Trained[E]{Arm: arm, First: first, Pooled: pooled, repeats: repeats}
}

func (t *Trained[E]) rows() []Row {
	var repeats [][]Row
	for _, repeat := range t.repeats {
		repeats = append(repeats, repeat.Rows())
	}
	return meanRows(repeats)
}

// Tested reports whether the arm has a headline figure.
func (a *Arm) Tested() bool { return !math.IsNaN(a.Headline.Value) }

// SameTest reports whether two arms' test figures measure the same thing.
func (a *Arm) SameTest(other *Arm) bool { return a.testKey == other.testKey }

// Rivals reports whether one of two arms may be shipped in the other's place. Seeds are not rivals, since the luckiest
// would ship.
func (a *Arm) Rivals(other *Arm) bool { return a.SameTest(other) && a.Seed == other.Seed }

// beats reports whether an arm should ship instead of the best so far. More labels win outright, since fewer also
// mean a smaller validation set, on which an arm may be lucky.
func (a *Arm) beats(best *Arm) bool {
	switch {
	case !a.Rivals(best):
		return false
	case a.Labels != best.Labels:
		return a.Labels > best.Labels
	}
	return a.ValidationError < best.ValidationError || math.IsNaN(best.ValidationError)
}

// hashCases identifies some test cases, in any order.
func hashCases(cases []string) string {
	hash := sha256.New()
	for _, c := range slices.Sorted(slices.Values(cases)) {
		_, _ = fmt.Fprintln(hash, c) // a hash never fails
	}
	return string(hash.Sum(nil))
}
