package dpa_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/training"
)

var firstLesson = time.Date(2025, 1, 6, 9, 0, 0, 0, time.UTC)

// tutorExercise has one or two of four skills. Its steps make it hard.
func tutorExercise(i int) dpa.Exercise {
	e := dpa.Exercise{ID: fmt.Sprint("e", i), Parts: []string{fmt.Sprint("k", i%4)}}
	if i%3 == 0 {
		e.Parts = append(e.Parts, fmt.Sprint("k", (i+1)%4))
	}
	e.Numbers = map[string]float64{"steps": float64(i % 5)}
	return e
}

// tutored simulates students who know each skill to their own degree, and who do worse after a month away.
func tutored(students, length int) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(5, 6))
	for i := range 45 { // Nobody answers the last five.
		data.Exercises = append(data.Exercises, tutorExercise(i))
	}
	for i := range students {
		levels := map[string]float64{}
		for k := range 4 {
			levels[fmt.Sprint("k", k)] = 1.3 * rng.NormFloat64()
		}
		h := dpa.History{Student: fmt.Sprint("s", i)}
		at := firstLesson
		for range length {
			e := data.Exercises[rng.IntN(40)]
			logit := 2.2 - 0.8*e.Numbers["steps"]
			for _, part := range e.Parts {
				logit += levels[part] / float64(len(e.Parts))
			}
			at = at.Add(time.Minute)
			if rng.IntN(6) == 0 {
				at = at.AddDate(0, 1, 0)
				logit -= 2.5
			}
			right := math.Floor(rng.Float64() + 1/(1+math.Exp(-logit)))
			h.Interactions = append(
				h.Interactions,
				dpa.Interaction{Time: at, Exercise: e.ID, Parts: e.Parts, Correct: &right},
			)
		}
		data.Histories = append(data.Histories, h)
	}
	return data
}

var tutorOnce struct {
	sync.Once
	result *dpa.Result
}

func tutor(t *testing.T) (*sdk.Predictor, *dpa.Result) {
	t.Helper()
	tutorOnce.Do(func() { tutorOnce.result = train(t, tutored(150, 40), nextConfig()) })
	predictor, _ := open(t, tutorOnce.result)
	return predictor, tutorOnce.result
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func after(t *testing.T, p *sdk.Predictor, rows ...dpa.Interaction) *sdk.Session {
	t.Helper()
	session := newSession(t, p)
	got(session.Add(t.Context(), rows...))
	return session
}

func TestTheTestAndASessionAgreeOnSeveralSkillsAndTime(t *testing.T) {
	t.Parallel()
	predictor, result := tutor(t)
	student := result.HeldOut.Cases[0].Student
	all := tutored(150, 40).Histories
	rows := all[slices.IndexFunc(all, func(h dpa.History) bool { return h.Student == student })].Interactions
	want := follow(t, predictor, rows)
	if tested := chancesOf(result, student); !closeTo(want, tested, 0.02) {
		t.Errorf("the session gives %.3f, and the test had %.3f", want, tested)
	}

	// A row for each skill, in the other order, is the same history. No row's chance owes anything to its own answer.
	session := newSession(t, predictor)
	for i, row := range rows {
		for _, part := range slices.Backward(row.Parts) {
			one := dpa.Interaction{Time: row.Time, Exercise: row.Exercise, Part: part, Correct: row.Correct}
			if chance := got(session.Add(t.Context(), one)); !closeTo(chance, want[i:i+1], 1e-5) {
				t.Fatalf("row %d has %v for %s, want %v", i, chance, part, want[i])
			}
		}
	}
	if a, b := got(
		session.Skills(time.Time{}),
	), got(
		after(t, predictor, rows...).Skills(time.Time{}),
	); !slices.Equal(
		a,
		b,
	) {
		t.Errorf("the skills are %v, want %v", a, b)
	}
}

func TestAChanceFallsWithALongBreakAndIgnoresAShortOne(t *testing.T) {
	t.Parallel()
	predictor, _ := tutor(t)
	rows := tutored(1, 10).Histories[0].Interactions
	session := after(t, predictor, rows...)
	last := rows[len(rows)-1].Time
	var candidates []dpa.Interaction
	for _, at := range []time.Time{{}, last.Add(9 * time.Minute), last.AddDate(0, 1, 0)} {
		candidates = append(candidates, dpa.Interaction{Exercise: "e2", Time: at})
	}
	chances := got(session.Chances(t.Context(), candidates...))
	if chances[0] != chances[1] || chances[2] > chances[0]-0.2 {
		t.Errorf("now, in nine minutes and in a month, the chances are %.3f", chances)
	}
	if _, err := session.Chances(t.Context(), dpa.Interaction{Exercise: "e2", Time: sdk.Day(3)}); err == nil {
		t.Error("a day of a course was taken beside dates")
	}
}

func TestMasteryRestsOnASkillsOwnAnswers(t *testing.T) {
	t.Parallel()
	predictor, result := tutor(t)
	session := newSession(t, predictor)
	fresh := got(session.Skills(time.Time{}))
	for range 10 {
		if err := session.AddScore(t.Context(), dpa.Interaction{Exercise: "e1"}, 5, 1, 5); err != nil {
			t.Fatal(err)
		}
	}
	skills := got(session.Skills(time.Time{}))
	own := skills[1]
	if own.Name != "k1" || own.Answers != 10 || own.Mastery < 0.8 || own.High-own.Low >= fresh[1].High-fresh[1].Low {
		t.Errorf("after ten right answers, %+v", own)
	}
	if skills[0] != fresh[0] || !slices.Equal(skills[2:], fresh[2:]) ||
		!strings.Contains(skills[0].Note, "not practised") {
		t.Errorf("the skills went from %+v to %+v", fresh, skills)
	}
	if err := session.AddScore(t.Context(), dpa.Interaction{Exercise: "e1"}, 6, 1, 5); err == nil {
		t.Error("a score off its scale was taken")
	}
	if len(result.HeldOut.Mastery) < 30 {
		t.Errorf("%d masteries were tested", len(result.HeldOut.Mastery))
	}
}

func TestANewExerciseIsPlacedByItsFeaturesAndNoted(t *testing.T) {
	t.Parallel()
	predictor, _ := tutor(t)
	steps := func(id string, n float64) dpa.Exercise {
		return dpa.Exercise{ID: id, Numbers: map[string]float64{"steps": n}}
	}
	wider := got(predictor.WithExercises(t.Context(), []dpa.Exercise{steps("easy", 0), steps("hard", 4)}))
	asked := []dpa.Interaction{
		{
			Exercise: "e40",
		},
		{Exercise: "e44"},
		{Exercise: "easy"},
		{Exercise: "hard"},
		{Exercise: "typo", Part: "k9"},
		{Exercise: "e1"},
	}
	c := got(after(t, wider, dpa.Interaction{Exercise: "e2", Correct: new(1.0)}).Ask(t.Context(), asked...))
	if c[0].Probability < c[1].Probability+0.3 || c[2].Probability < c[3].Probability+0.3 {
		t.Errorf("the chances are %+v", c)
	}
	if !strings.Contains(c[2].Note, "placed") || c[4].Reasons != sdk.ReasonUnseenExercises|sdk.ReasonUnseenParts ||
		c[5].Note != "" {
		t.Errorf("the notes are %+v", c)
	}
	before := got(newSession(t, predictor).Ask(t.Context(), asked[2:4]...))
	if before[0] != before[1] || !before[0].Reasons.Has(sdk.ReasonEmpty) {
		t.Errorf("the first predictor gives %+v", before)
	}
}

func TestANewExerciseIsPlacedByItsWording(t *testing.T) {
	t.Parallel()
	data := tutored(150, 40)
	for i := range data.Exercises {
		e := &data.Exercises[i]
		e.Wording = strings.Repeat("the water ", 4-i%5) + strings.Repeat("more heat ", i%5)
		e.Numbers = nil
	}
	config := nextConfig()
	config.WordingBase = "../sciedbert/testdata/tiny"
	predictor, _ := open(t, train(t, data, config))
	later := []dpa.Exercise{{ID: "again", Parts: data.Exercises[44].Parts, Wording: data.Exercises[44].Wording}}
	session := newSession(t, got(predictor.WithExercises(t.Context(), later)))
	c := got(
		session.Chances(t.Context(), []dpa.Interaction{{Exercise: "e40"}, {Exercise: "e44"}, {Exercise: "again"}}...),
	)
	if c[0] < c[1]+0.3 || math.Abs(c[1]-c[2]) > 0.02 {
		t.Errorf("an easy, a hard and the same hard wording have %.3f", c)
	}
}

func TestARestoredOrClonedSessionEqualsAReplayedOne(t *testing.T) {
	t.Parallel()
	predictor, _ := tutor(t)
	rng := rand.New(rand.NewPCG(7, 8))
	var rows []dpa.Interaction
	for i, row := range tutored(1, 400).Histories[0].Interactions {
		if i%3 == 0 {
			row.Exercise = fmt.Sprint("new", rng.IntN(150))
		}
		rows = append(rows, row)
		if i%7 == 0 {
			row.Parts = []string{"other"}
			rows = append(rows, row)
		}
	}
	replayed := newSession(t, predictor)
	session := newSession(t, predictor)
	for i, row := range rows {
		switch rng.IntN(8) {
		case 0:
			session = got(predictor.RestoreSession(t.Context(), got(json.Marshal(session))))
		case 1:
			original := session
			session = original.Clone()
			got(original.Add(t.Context(), rows[i:min(i+3, len(rows))]...))
		}
		if a, b := got(session.Add(t.Context(), row)), got(replayed.Add(t.Context(), row)); a[0] != b[0] {
			t.Fatalf("row %d has %v, and replayed %v", i, a, b)
		}
	}
	if !reflect.DeepEqual(got(session.MarshalBinary()), got(replayed.MarshalBinary())) {
		t.Error("the two are saved differently")
	}
}

func TestASavedSessionDoesNotGrowOrHoldWhatWasWritten(t *testing.T) {
	t.Parallel()
	predictor, _ := tutor(t)
	rows := tutored(1, 3000).Histories[0].Interactions
	for i := range rows {
		rows[i].Exercise = fmt.Sprint("secret", i)
		rows[i].Response = "secret"
	}
	short := got(after(t, predictor, rows[:200]...).MarshalBinary())
	long := got(after(t, predictor, rows...).MarshalBinary())
	if len(long) > len(short)*11/10 || strings.Contains(string(long), "secret") {
		t.Errorf("it went from %d bytes to %d: %.300s", len(short), len(long), long)
	}
}

func TestASessionThatCannotBeRestoredIsAnError(t *testing.T) {
	t.Parallel()
	predictor, _ := tutor(t)
	saved := string(got(after(t, predictor, tutored(1, 5).Histories[0].Interactions...).MarshalBinary()))
	other := got(sdk.Open("testdata/format-2-next"))
	defer other.Close()
	if _, err := other.RestoreSession(t.Context(), []byte(saved)); !errors.Is(err, sdk.ErrOtherModel) {
		t.Errorf("on another model: %v", err)
	}
	for _, damaged := range []string{
		"", "{}", saved[:len(saved)/2],
		strings.Replace(saved, `"format":1`, `"format":2`, 1),
		strings.Replace(saved, `"totals":[`, `"totals":[1,`, 1),
		strings.Replace(saved, `"counts"`, `"c"`, 1),
		strings.Replace(saved, `"index":4`, `"index":40`, 1),
	} {
		if _, err := predictor.RestoreSession(t.Context(), []byte(damaged)); err == nil {
			t.Errorf("restored %.200s", damaged)
		}
	}
	var bare sdk.Session
	_, err := bare.Add(t.Context(), dpa.Interaction{Exercise: "e1"})
	if json.Unmarshal([]byte(saved), &bare) == nil || err == nil {
		t.Error("a session with no model was used")
	}
}

// The fixture is of a session that took these rows.
func TestASessionOfFormat1IsRestored(t *testing.T) {
	t.Parallel()
	predictor := got(sdk.Open("testdata/format-2-next"))
	defer predictor.Close()
	rows := students(1).Histories[0].Interactions
	replayed := after(t, predictor, rows[:5]...)
	restored := got(predictor.RestoreSession(t.Context(), got(os.ReadFile("testdata/format-1-session.json"))))
	if a, b := got(
		restored.Add(t.Context(), rows[5:]...),
	), got(
		replayed.Add(t.Context(), rows[5:]...),
	); !closeTo(
		a,
		b,
		1e-4,
	) {
		t.Errorf("got %v, want %v", a, b)
	}
}

func TestAShortDiagnosticPredictsAScoreAndStops(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(9, 10))
	answer := func(ability float64, exercise int) dpa.Interaction {
		logit := float64(exercise%2*2)*ability - float64(exercise%7-3)/2 // Half of the exercises tell nothing.
		return dpa.Interaction{
			Exercise: fmt.Sprint(exercise),
			Correct:  new(math.Floor(rng.Float64() + 1/(1+math.Exp(-logit)))),
		}
	}
	var data dpa.Data
	for i := range 200 {
		h := dpa.History{Student: fmt.Sprint(i)}
		ability := rng.NormFloat64()
		for exercise := range 60 {
			h.Interactions = append(h.Interactions, answer(ability, exercise))
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: 50 + 10*ability + 4*rng.NormFloat64()})
	}
	predictor, _ := open(t, train(t, data, tiny()))
	const tested = 100
	var miss, held, asked, useless float64
	for range tested {
		ability := rng.NormFloat64()
		session := newSession(t, predictor)
		d := got(session.Choose("", 1))
		for ; !d.Done; d = got(session.Choose("", 1)) {
			exercise := got(strconv.Atoi(d.Choices[0].Exercise))
			got(session.Add(t.Context(), answer(ability, exercise)))
			asked++
			useless += float64(1 - exercise%2)
		}
		score := 50 + 10*ability + 4*rng.NormFloat64()
		miss += math.Abs(d.Score.Value-score) / tested
		if d.Score.Low <= score && score <= d.Score.High {
			held++
		}
	}
	if miss > 5 || held < 80 || asked > 25*tested || useless > asked/10 {
		t.Errorf("%v answers, %v of them useless, missed by %.2f and held %v", asked, useless, miss, held)
	}
}

// BenchmarkSession adds an interaction and asks about 100 candidates, with a model of the default size.
func BenchmarkSession(b *testing.B) {
	config := dpa.Config{Pretrain: []training.Stage{}, Finetune: dpa.Finetune{Steps: 1}}
	dir := b.TempDir()
	if err := got(dpa.Train(b.Context(), tutored(150, 40), config, training.Options{})).Save(dir); err != nil {
		b.Fatal(err)
	}
	predictor := got(sdk.Open(dir, sdk.WithThreads(1)))
	defer predictor.Close()
	candidates := make([]dpa.Interaction, 100)
	for i := range candidates {
		candidates[i].Exercise = fmt.Sprint("e", i%40)
	}
	for _, length := range []int{10, 20_000} {
		b.Run(fmt.Sprint("history=", length), func(b *testing.B) {
			rows := tutored(1, length).Histories[0].Interactions
			session := got(predictor.NewSession(b.Context()))
			got(session.Add(b.Context(), rows...))
			row := rows[length-1]
			for b.Loop() {
				row.Time = row.Time.Add(time.Minute)
				got(session.Add(b.Context(), row))
				got(session.Chances(b.Context(), candidates...))
			}
		})
	}
}
