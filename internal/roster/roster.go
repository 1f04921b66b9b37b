// Package roster reads a log, with the students and moments to predict for. The commands and the server both use it.
package roster

import (
	"context"
	"iter"
	"log/slog"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/message"
)

// Roster is a log, with the tests to predict: those of the data's scores, or else one for each student.
type Roster struct {
	Log      *dpa.Log
	Tests    []dpa.Score
	Warnings []message.Message
	// Interactions counts those of the log.
	Interactions int
}

// Read reads a roster. It has the warnings so far even if there is an error.
func Read(
	ctx context.Context,
	data input.Data,
	logger *slog.Logger,
	open input.LogOpener[dpa.Log],
) (r Roster, err error) {
	var summary input.Summary
	if r.Log, summary, err = input.ReadLog(ctx, data, logger, open); err != nil {
		return r, err
	}
	r.Warnings = summary.Concerns()
	r.Interactions = summary.Used
	if len(data.Scores) > 0 {
		var ofTests input.Summary
		if r.Tests, ofTests, err = input.ReadTests(ctx, data); err != nil {
			return r, err
		}
		r.Warnings = append(r.Warnings, ofTests.Concerns()...)
		return r, data.CheckZones(summary, ofTests, r.Tests, r.Log.History)
	}
	students := r.Log.Students()
	if data.IsEdNet() { // Each student is a file, and the order of an archive's files is arbitrary.
		slices.Sort(students)
	}
	for _, student := range students {
		r.Tests = append(r.Tests, dpa.Score{Student: student})
	}
	return r, nil
}

// Batches unpacks the history before each of some tests. It yields each batch with the index of its first test.
func Batches(log *dpa.Log, tests []dpa.Score) iter.Seq2[int, []dpa.History] {
	const rowsAtOnce = 50_000
	return func(yield func(int, []dpa.History) bool) {
		var batch []dpa.History
		size := 0
		for i, test := range tests {
			h := log.History(test.Student)
			h.TakenAt = test.TakenAt
			h.Profile = test.Profile
			batch = append(batch, h)
			size += len(h.Interactions) + 1
			if size < rowsAtOnce && i+1 < len(tests) {
				continue
			}
			if !yield(i+1-len(batch), batch) {
				return
			}
			batch = nil
			size = 0
		}
	}
}
