package teach_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

const tinyBase = "../testdata/tiny"

var tiny = sync.OnceValue(func() *teach.Base { return must(teach.OpenBase(context.Background(), tinyBase)) })

var spoon = teach.Spec{
	Wording:    "Why does the spoon get hot?",
	References: []string{"heat moves and metal conducts"},
	Scale:      teach.Scale{Low: 0, High: 2},
}

// class writes answers that earn a point for each of "heat moves" and "metal conducts", and gives each one's mark.
func class(count int) (answers []teach.Answer, marks []teach.Mark) {
	fillers := []string{"the soup is hot", "it gets cold", "because of the air", "so the spoon is", "water in a glass"}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		phrases := stats.Pick(fillers, rng.Perm(len(fillers))[:2])
		first := rng.IntN(2)
		for point := range i % 3 {
			phrases = append(phrases, []string{"heat moves", "metal conducts"}[(first+point)%2])
		}
		rng.Shuffle(len(phrases), func(i, j int) { phrases[i], phrases[j] = phrases[j], phrases[i] })
		id := fmt.Sprintf("a%03d", i)
		answers = append(answers, teach.Answer{ID: id, Text: strings.Join(phrases, " and ")})
		marks = append(marks, teach.Mark{ID: id, Score: strconv.Itoa(i % 3)})
	}
	return answers, marks
}

// marked returns a question with a class's answers, of which the first are marked, and all the true marks.
func marked(t *testing.T, count, first int) (*teach.Question, []teach.Mark) {
	t.Helper()
	answers, marks := class(count)
	return must(tiny().Restore(teach.State{Spec: spoon, Answers: answers, Marks: marks[:first]})), marks
}

// scoreOfText adds an answer, and returns its score.
func scoreOfText(t *testing.T, q *teach.Question, text string) teach.Score {
	t.Helper()
	check(q.Add(t.Context(), teach.Answer{ID: "0", Text: text}))
	return must(q.Scores(t.Context()))[0]
}
