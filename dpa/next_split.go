package dpa

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

const (
	// minForNext is the fewest students from whom the next answer is learned.
	minForNext = 20
	// heldOutShare of the students validate. Without a test log, as many again test.
	heldOutShare = 0.1
	// maxHeldOut is about the most interactions that validate, and the most that test.
	maxHeldOut = 200_000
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

func (s *nextSplit) heldOut() []string {
	if s == nil {
		return nil
	}
	return slices.Concat(s.validation, s.test)
}

// testLog returns the log that has the test students.
func (s *nextSplit) testLog() *Log { return cmp.Or(s.other, s.log) }

// fitted lists the students whom the saved regressions learn from.
func (s *nextSplit) fitted() []string {
	if s == nil {
		return nil
	}
	return slices.Concat(s.train, s.validation)
}

// someStudents returns as many of a log's students as are needed to learn its curriculum.
func someStudents(log *Log, withheld map[string]bool, baseSeed uint64) []string {
	const enough = 300_000
	s := &nextSplit{log: log}
	students := s.candidates(withheld, baseSeed, nil)
	taken, _ := s.take(students, len(students), enough)
	return taken
}

// splitForNext returns nil if the next answer is not to be learned. What would keep it from being learned is an error
// if the user asked for it, and otherwise a warning.
func splitForNext(log *Log, data Data, withheld map[string]bool, c Config, warn warnFunc) (*nextSplit, error) {
	hasTestLog := data.TestLog != nil
	asked := hasTestLog
	if c.NextAnswer != nil {
		asked = *c.NextAnswer
	}
	if hasTestLog && !asked {
		return nil, errors.New(
			"next_answer: it is false, and a test log is only for the next answer; remove one of the two")
	}
	byDefault := c.NextAnswer == nil && len(data.Scores) == 0
	if !asked && !byDefault {
		return nil, nil
	}
	s := &nextSplit{log: log, other: data.TestLog}
	if hasTestLog {
		s.test = data.TestLog.Students()
	}
	students := s.candidates(withheld, c.Seed, warn)
	if err := s.check(len(students), c); err != nil {
		if asked {
			return nil, fmt.Errorf("the next answer can't be learned: %w", err)
		}
		warn("the next answer is not learned: %v", err)
		return nil, nil
	}
	held := shareOf(len(students), heldOutShare)
	s.validation, students = s.take(students, held, maxHeldOut)
	if !hasTestLog {
		s.test, students = s.take(students, held, maxHeldOut)
	}
	s.train, _ = s.take(students, shareOf(len(students), c.Finetune.Labels), maxForNext)
	return s, nil
}

// check says why the next answer can't be learned from the given number of students, if it can't.
func (s *nextSplit) check(students int, c Config) error {
	switch {
	case c.Model.Encoder != EncoderPerformer:
		return fmt.Errorf("it needs the performer, and the encoder is %s", c.Model.Encoder)
	case !s.log.hasMarks() || s.other != nil && !s.other.hasMarks():
		return errors.New("no interaction says whether it was correct")
	case students < minForNext:
		return fmt.Errorf("it needs %d students, and there are %d", minForNext, students)
	}
	return nil
}

// candidates returns the log's students who may be learned from, in the order of a hash.
func (s *nextSplit) candidates(withheld map[string]bool, baseSeed uint64, warn warnFunc) []string {
	students := map[string]bool{}
	for _, student := range s.log.students.List {
		if !withheld[student] && s.size(student) > 0 {
			students[student] = true
		}
	}
	inBoth := 0
	for _, student := range s.test {
		if students[student] {
			delete(students, student)
			inBoth++
		}
	}
	if inBoth > 0 {
		warn("%d students are in both the log and the test log, and only test", inBoth)
	}
	return method.Splitter{Seed: baseSeed}.Order("next", maps.Keys(students))
}

// take divides some students after the first count, or sooner once at least two have enough interactions.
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

// finetuneSize returns how long the network learns the next answer.
func (s *nextSplit) finetuneSize(config Config) finetuneSize {
	const (
		positionsPerStep = 2048
		defaultEpochs    = 40
	)
	c := config.Finetune
	meanLength := 0.0
	for _, student := range s.train {
		meanLength += float64(min(s.size(student), config.Model.Window-1)) / float64(len(s.train))
	}
	defaultBatch := min(max(4, int(positionsPerStep/meanLength)), 256)
	size := finetuneSize{batch: cmp.Or(c.Batch, defaultBatch), steps: c.Steps}
	order := schedule.NewOrder(len(s.train), size.batch, 0)
	if c.Epochs > 0 || c.Steps == 0 {
		size.steps = min(cmp.Or(c.Steps, math.MaxInt), order.Steps(cmp.Or(c.Epochs, defaultEpochs)))
	}
	size.every = cmp.Or(c.Every, max(10, min(order.Steps(0.5), 500)))
	likelySteps := min(size.steps, 2*size.every*c.Patience)
	size.likelyTokens = float64(likelySteps*min(size.batch, len(s.train))) * meanLength
	return size
}
