// Command sqlite predicts a score for each student in a database, one history at a time.
//
//	sqlite3 school.db '.import --csv out/demo/data/logs/log.csv log'
//	go run ./examples/sqlite out/demo/logs/model school.db
package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/edscore-go/edscore/dpa/predict"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: sqlite MODEL DATABASE")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, model, database string, out io.Writer) error {
	predictor, err := predict.Open(model)
	if err != nil {
		return err
	}
	defer predictor.Close()
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(database)+"?mode=ro")
	if err != nil {
		return err
	}
	defer db.Close()
	return eachHistory(ctx, db, func(h predict.History) error {
		estimates, err := predictor.Predict(ctx, []predict.History{h})
		if err != nil {
			return err
		}
		e := estimates[0]
		_, err = fmt.Fprintf(out, "%s: %.0f (%.0f to %.0f) %s\n", h.Student, e.Value, e.Low, e.High, e.Note)
		return err
	})
}

// logQuery reads the table log, one student after another. An empty cell becomes a nil pointer or an empty string,
// which the predictor takes as "unknown". Durations become nanoseconds.
const logQuery = `
	SELECT student, unixepoch(time), exercise, ifnull(part, ''), ifnull(response, ''), nullif(correct, ''),
		CAST(nullif(elapsed_time, '') * 1e9 AS INTEGER), CAST(nullif(exp_time, '') * 1e9 AS INTEGER)
	FROM log ORDER BY student, rowid`

// eachHistory calls use with each student's history in turn.
func eachHistory(ctx context.Context, db *sql.DB, use func(predict.History) error) error {
	rows, err := db.QueryContext(ctx, logQuery)
	if err != nil {
		return err
	}
	defer rows.Close()
	var history predict.History
	for rows.Next() {
		student, interaction, err := scanRow(rows)
		if err != nil {
			return err
		}
		if student != history.Student && len(history.Interactions) > 0 {
			if err := use(history); err != nil {
				return err
			}
			history.Interactions = nil
		}
		history.Student = student
		history.Interactions = append(history.Interactions, interaction)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if len(history.Interactions) == 0 {
		return nil
	}
	return use(history)
}

func scanRow(rows *sql.Rows) (student string, row predict.Interaction, err error) {
	var seconds int64
	err = rows.Scan(
		&student,
		&seconds,
		&row.Exercise,
		&row.Part,
		&row.Response,
		&row.Correct,
		&row.Elapsed,
		&row.Explanation,
	)
	row.Time = time.Unix(seconds, 0)
	return student, row, err
}
