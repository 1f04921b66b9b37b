package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
)

// readKept returns each test's cells in some columns: of its own row if the tests are from a file, or else of the log.
func readKept(ctx context.Context, data input.Data, tests []dpa.Score, columns []string) ([][]string, error) {
	paths := data.Scores
	read := keptOfTests
	if len(paths) == 0 {
		paths = data.Log
		read = keptOfLog
	}
	switch {
	case len(columns) == 0:
		return make([][]string, len(tests)), nil
	case slices.ContainsFunc(paths, table.IsPipe):
		return nil, errors.New("--keep reads its table a second time, so it needs a file and not a pipe")
	}
	return read(ctx, data, tests, columns)
}

func keptOfTests(
	ctx context.Context,
	data input.Data,
	tests []dpa.Score,
	columns []string,
) (kept [][]string, err error) {
	err = input.VisitKept(
		ctx,
		data,
		data.Scores,
		columns,
		func(_ string, cells []string) { kept = append(kept, cells) },
	)
	if err == nil && len(kept) != len(tests) {
		err = fmt.Errorf("%s: it had %d tests, and now has %d rows; try again", data.Scores[0], len(tests), len(kept))
	}
	return kept, err
}

// keptOfLog takes from each column a student's last cell that isn't empty.
func keptOfLog(ctx context.Context, data input.Data, tests []dpa.Score, columns []string) ([][]string, error) {
	kept := make([][]string, len(tests))
	byStudent := map[string][]string{}
	for i, test := range tests {
		kept[i] = make([]string, len(columns))
		byStudent[test.Student] = kept[i]
	}
	err := input.VisitKept(ctx, data, data.Log, columns, func(student string, cells []string) {
		own := byStudent[student]
		for i := range own {
			own[i] = cmp.Or(cells[i], own[i])
		}
	})
	return kept, err
}
