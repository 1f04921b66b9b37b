package teach_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/language"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// publicSet has the answers to each question of a file in the folder that EDSCORE_ANSWERS names.
type publicSet []publicQuestion

type publicQuestion struct {
	spec    teach.Spec
	answers []teach.Answer
	marks   map[string]string
}

// readPublic gives each question a scale from 0 up to its highest mark.
func readPublic(b *testing.B, name string, markOf func(row map[string]string) string) (set publicSet) {
	b.Helper()
	dir := os.Getenv("EDSCORE_ANSWERS")
	if dir == "" {
		b.Skip("EDSCORE_ANSWERS is not set")
	}
	var file io.Reader = bytes.NewReader(must(os.ReadFile(filepath.Join(dir, name))))
	if strings.HasSuffix(name, ".gz") {
		file = must(gzip.NewReader(file))
	}
	records := must(csv.NewReader(file).ReadAll())
	places := map[string]int{}
	for i, record := range records[1:] {
		row := map[string]string{}
		for column, header := range records[0] {
			row[header] = record[column]
		}
		if _, isKnown := places[row["item"]]; !isKnown {
			places[row["item"]] = len(set)
			spec := teach.Spec{
				Wording:    row["question"],
				References: []string{row["reference"]},
				Scale:      teach.Scale{High: 1},
			}
			set = append(set, publicQuestion{spec: spec, marks: map[string]string{}})
		}
		q := &set[places[row["item"]]]
		id := strconv.Itoa(i)
		q.answers = append(q.answers, teach.Answer{ID: id, Text: row["text"]})
		q.marks[id] = markOf(row)
		if x, err := strconv.ParseFloat(q.marks[id], 64); err == nil {
			q.spec.Scale.High = max(q.spec.Scale.High, x)
		}
	}
	return set
}

func scoreOf(row map[string]string) string { return row["score"] }

var miniLM = sync.OnceValue(func() *teach.Base {
	return must(teach.OpenBase(context.Background(), language.EnglishBase))
})

func (p publicQuestion) open(b *testing.B, answers []teach.Answer) *teach.Question {
	b.Helper()
	q := must(miniLM().NewQuestion(p.spec))
	check(q.Add(b.Context(), answers...))
	return q
}

// scoresAfter marks some answers, and returns the scores of the others. It then withdraws the marks.
func (p publicQuestion) scoresAfter(b *testing.B, q *teach.Question, ids []string) []teach.Score {
	b.Helper()
	for _, id := range ids {
		check(q.Mark(b.Context(), teach.Mark{ID: id, Score: p.marks[id]}))
	}
	scores := must(q.Scores(b.Context()))
	check(q.Unmark(ids...))
	return lists.Filter(scores, func(s teach.Score) bool { return !s.Marked })
}

func idsOf(answers []teach.Answer) []string {
	return lists.Map(answers, func(a teach.Answer) string { return a.ID })
}

// The first answers to each question of SciEntsBank are marked as right or wrong, and the rest are scored.
func BenchmarkFirstMarks(b *testing.B) {
	isRight := func(row map[string]string) string { return fmt.Sprint(stats.Indicator(row["label"] == "correct")) }
	set := readPublic(b, "scientsbank/train.csv", isRight)
	for _, count := range []int{0, 10} {
		var wrong, confidence, unflaggedWrong []float64
		for _, p := range set {
			for _, s := range p.scoresAfter(b, p.open(b, p.answers), idsOf(p.answers[:count])) {
				wrong = append(wrong, stats.Indicator(s.Prediction != p.marks[s.ID]))
				confidence = append(confidence, s.Confidence)
				if !s.Review {
					unflaggedWrong = append(unflaggedWrong, wrong[len(wrong)-1])
				}
			}
		}
		b.Logf("%d marks: error %.3f, mean confidence %.3f; %.3f are unflagged, with the error %.3f", count,
			stat.Mean(wrong, nil), stat.Mean(confidence, nil),
			float64(len(unflaggedWrong))/float64(len(wrong)), stat.Mean(unflaggedWrong, nil))
	}
}

// Each prompt of Quill has twenty groups, and each group gets the label of its typical answer.
func BenchmarkTwentyGroups(b *testing.B) {
	var right []float64
	for _, p := range readPublic(b, "quill/test.csv.gz", scoreOf) {
		for _, g := range must(p.open(b, p.answers).Groups(b.Context(), 20)) {
			for _, id := range g.IDs {
				right = append(right, stats.Indicator(p.marks[id] == p.marks[g.Typical]))
			}
		}
	}
	b.Logf("%.3f of %d answers have their group's label", stat.Mean(right, nil), len(right))
}

// In classes of 200 answers to each prompt of ASAP, some are marked: those that Next chooses, or some at random.
func BenchmarkChosenMarks(b *testing.B) {
	const size, classes, randomDraws = 200, 4, 4
	kappas := map[string][]float64{}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range readPublic(b, "asap-science/train.csv", scoreOf) {
		rng.Shuffle(len(p.answers), func(i, j int) { p.answers[i], p.answers[j] = p.answers[j], p.answers[i] })
		for class := range slices.Chunk(p.answers[:size*classes], size) {
			q := p.open(b, class)
			measure := func(how string, ids []string) {
				for _, count := range []int{20, 50} {
					scores := p.scoresAfter(b, q, ids[:count])
					human := lists.Map(
						scores,
						func(s teach.Score) float64 { return must(strconv.ParseFloat(p.marks[s.ID], 64)) },
					)
					name := fmt.Sprint(count, " ", how)
					kappas[name] = append(
						kappas[name],
						metrics.QWK(human, lists.Map(scores, func(s teach.Score) float64 { return s.Value })),
					)
				}
			}
			measure("chosen", must(q.Next(b.Context(), 50)))
			for range randomDraws {
				measure("random", stats.Pick(idsOf(class), rng.Perm(size)))
			}
		}
	}
	for _, count := range []string{"20", "50"} {
		chosen, random := kappas[count+" chosen"], kappas[count+" random"]
		leads := lists.Map(stats.Indexes(len(chosen)), func(i int) float64 {
			return chosen[i] - stat.Mean(random[i*randomDraws:][:randomDraws], nil)
		})
		b.Logf("%s marks: QWK %.3f chosen and %.3f random; the lead's standard error is %.3f", count,
			stat.Mean(chosen, nil), stat.Mean(random, nil), stat.StdErr(stat.StdDev(leads, nil), float64(len(leads))))
	}
}

// One more mark, and then all the scores. The answers are ASAP's.
func BenchmarkMark(b *testing.B) {
	set := readPublic(b, "asap-science/train.csv", scoreOf)
	p := set[0]
	maps.Copy(p.marks, set[1].marks) // No prompt has 2,000 answers.
	all := slices.Concat(p.answers, set[1].answers)
	for _, size := range []int{200, 2000} {
		var q *teach.Question
		for _, marks := range []int{10, 20, 50, 100} {
			b.Run(fmt.Sprintf("answers=%d/marks=%d", size, marks), func(b *testing.B) {
				if q == nil {
					q = p.open(b, all[:size])
					must(q.Scores(b.Context()))
				}
				for b.Loop() {
					p.scoresAfter(b, q, idsOf(all[:marks]))
				}
			})
		}
	}
}
