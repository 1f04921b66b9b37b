package dpa

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
)

// siblingCount counts the rows that stand to an earlier one in one way, and those of them that agree with it.
type siblingCount struct{ Rows, Agreeing int }

// copyCensus has a count for each way.
type copyCensus map[logs.Copies]siblingCount

// copies returns the ways in which the log's rows are copies. A copy always agrees with its original, and a real second
// try often doesn't. Rows of one part are never copies if they are known to be real.
func (census copyCensus) copies(keepRepeats bool) (copies logs.Copies) {
	const (
		leastAgreement = 0.95
		// With no time of day, it takes this many rows to show that they are not second tries.
		leastSameDay = 20
	)
	for _, way := range []logs.Copies{logs.OtherPart, logs.SameInstant, logs.SameDay} {
		count := census[way]
		mayBeReal := keepRepeats && way != logs.OtherPart || way == logs.SameDay && count.Rows < leastSameDay
		if !mayBeReal && float64(count.Agreeing) >= leastAgreement*float64(count.Rows) {
			copies |= way
		}
	}
	return copies
}

// count returns the number of rows that are copies in some ways.
func (census copyCensus) count(copies logs.Copies) (rows int) {
	for way, count := range census {
		if copies&way != 0 {
			rows += count.Agreeing
		}
	}
	return rows
}

// census pairs up every student's rows, or finds that done beside the log.
func (l *Log) census() (copyCensus, error) {
	return store.Remember(l.beside(""), "siblings", func() (copyCensus, error) {
		census := copyCensus{}
		for student, name := range l.students.List {
			if !l.mayHaveSiblings(student) {
				continue
			}
			var siblings logs.Siblings
			for _, row := range l.before(Score{Student: name}) {
				if sibling := siblings.Add(row); sibling.Way != 0 {
					count := census[sibling.Way]
					count.Rows++
					count.Agreeing += int(stats.Indicator(sibling.Agrees))
					census[sibling.Way] = count
				}
			}
		}
		return census, nil
	})
}

// mayHaveSiblings reads only two columns, which spares unpacking most students.
func (l *Log) mayHaveSiblings(student int) bool {
	size := l.table.Size(student)
	seconds := l.table.Read(nil, student, columnSecond, 0, size)
	exercises := l.table.Read(nil, student, columnExercise, 0, size)
	start := 0
	for i := 1; i < size; i++ {
		if seconds[i] != seconds[i-1] {
			start = i
			continue
		}
		const lookBack = 32 // A longer run of rows at one time is left to be unpacked.
		isLong := seconds[i] != store.Unknown && i-start > lookBack
		if seconds[i] == store.Unknown {
			start = i - 1
		}
		if isLong || slices.Contains(exercises[start:i], exercises[i]) {
			return true
		}
	}
	return false
}

// without returns the log without the rows that are copies.
func (l *Log) without(copies logs.Copies, census copyCensus) (*Log, error) {
	if census.count(copies) == 0 {
		return l, nil
	}
	return openLog(l.beside(fmt.Sprint("without-", copies)), func(w *logWriter) error {
		for _, student := range l.students.List {
			w.enrol(student)
			for _, row := range copies.Drop(l.before(Score{Student: student})) {
				if err := w.add(student, *row); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// beside returns a folder inside the log's own, for what is made of it. That is in memory if the log has no folder,
// or has it no longer, as after a pipe.
func (l *Log) beside(name string) store.Place {
	if _, err := os.Stat(l.place.Dir); err != nil {
		return store.Place{}
	}
	return store.Place{Dir: filepath.Join(l.place.Dir, name), Version: l.table.Digest}
}

// dropCopies returns the data with logs in which each answer has one row. It sets the dataset's copies.
func (d *dataset) dropCopies(log *Log, data Data, c Config) (Data, error) {
	census, err := log.census()
	if err != nil {
		return data, err
	}
	d.copies = census.copies(c.KeepRepeats)
	if dropped := census.count(d.copies); dropped > 0 {
		d.warn("%d rows give the answer of an earlier row again, as a row for each skill does; "+
			"such rows are one interaction, with all their parts", dropped)
	}
	if data.Log, err = log.without(d.copies, census); err != nil || data.TestLog == nil {
		return data, err
	}
	if census, err = data.TestLog.census(); err != nil {
		return data, err
	}
	data.TestLog, err = data.TestLog.without(d.copies, census)
	return data, err
}
