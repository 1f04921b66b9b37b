package dpa

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

const (
	// minForNext is the fewest students from whom the next answer is learned.
	minForNext = 20
	// A tenth of the students validate, and without a test log another tenth test, up to so many interactions each.
	heldOutShare, maxHeldOut = 0.1, 200_000
	// maxForNext is about the most interactions that train.
	maxForNext = 1_000_000
)

// nextSplit divides students for learning the next answer. Pre-training and the codebook read only those who train.
type nextSplit struct {
	log               *Log
	train, validation []string
	// test names students of the log, or of other if that is set.
	test  []string
	other *Log
}

func (s *nextSplit) testLog() *Log {
	if s == nil {
		return nil
	}
	return s.other
}

func (s *nextSplit) heldOut() []string {
	if s == nil {
		return nil
	}
	return slices.Concat(s.validation, s.test)
}

// splitForNext returns nil if the next answer is not to be learned.
func splitForNext(log *Log, data Data, withheld map[string]bool, c Config, warn func(string, ...any)) (s *nextSplit, err error) {
	asked := *cmp.Or(c.NextAnswer, new(data.TestLog != nil))
	if !asked && data.TestLog != nil {
		return nil, errors.New("next_answer: it is false, and a test log is only for the next answer; remove one of the two")
	}
	if !asked && (c.NextAnswer != nil || len(data.Scores) > 0) {
		return s, nil
	}
	split := &nextSplit{log: log, other: data.TestLog}
	students := split.candidates(withheld, c.Seed, warn)
	switch {
	case c.Model.Encoder != nn.EncoderPerformer:
		err = fmt.Errorf("it needs the performer, and the encoder is %s", c.Model.Encoder)
	case !log.hasMarks() || data.TestLog != nil && !data.TestLog.hasMarks():
		err = errors.New("no interaction says whether it was correct")
	case len(students) < minForNext:
		err = fmt.Errorf("it needs %d students, and there are %d", minForNext, len(students))
	}
	if err != nil && asked {
		return nil, fmt.Errorf("the next answer can't be learned: %w", err)
	} else if err != nil {
		warn("the next answer is not learned: %v", err)
		return s, nil
	}
	held := max(2, int(math.Round(heldOutShare*float64(len(students)))))
	split.validation, students = split.take(students, held, maxHeldOut)
	if split.other == nil {
		split.test, students = split.take(students, held, maxHeldOut)
	}
	wanted := max(2, int(math.Round(c.Finetune.Labels*float64(len(students)))))
	split.train, _ = split.take(students, wanted, maxForNext)
	return split, nil
}

// candidates returns, in the order of a hash, the log's students who may be learned from. It takes the test log's as the test.
func (s *nextSplit) candidates(withheld map[string]bool, from uint64, warn func(string, ...any)) []string {
	students, inBoth := map[string]string{}, 0
	if s.other != nil {
		s.test = s.other.Students()
	}
	for _, student := range s.log.students.List {
		if !withheld[student] && s.size(student) > 0 {
			students[student] = ""
		}
	}
	for _, student := range s.test {
		if _, found := students[student]; found {
			delete(students, student)
			inBoth++
		}
	}
	if inBoth > 0 {
		warn("%d students are in both the log and the test log, and only test", inBoth)
	}
	return inHashOrder(students, from, "next")
}

// take divides the students after so many, or sooner once they have enough interactions.
func (s *nextSplit) take(students []string, count, enough int) (taken, rest []string) {
	n, interactions := 0, 0
	for n < min(count, len(students)) && (interactions < enough || n < 2) {
		interactions += s.size(students[n])
		n++
	}
	return students[:n], students[n:]
}

func (s *nextSplit) size(student string) int {
	i, _ := s.log.students.Find(student)
	return s.log.table.Size(i)
}

// finetuneSize is how long the network learns the next answer.
func (s *nextSplit) finetuneSize(config Config) finetuneSize {
	c, length := config.Finetune, 0.0
	for _, student := range s.train {
		length += float64(min(s.size(student), config.Model.Window-1)) / float64(len(s.train))
	}
	size := finetuneSize{batch: cmp.Or(c.Batch, min(max(4, int(2048/length)), 256)), steps: c.Steps}
	order := schedule.NewOrder(len(s.train), size.batch, 0)
	if c.Epochs > 0 || c.Steps == 0 {
		size.steps = min(cmp.Or(c.Steps, math.MaxInt), order.Steps(cmp.Or(c.Epochs, 40)))
	}
	size.every = cmp.Or(c.Every, max(10, min(order.Steps(0.5), 500)))
	size.likelyTokens = float64(min(size.steps, 2*size.every*c.Patience)*min(size.batch, len(s.train))) * length
	return size
}
