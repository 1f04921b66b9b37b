// Package marks keeps questions, with their answers and marks, in an SQLite file.
//
// It links no driver. The program must register one as "sqlite".
package marks

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/edscore-go/edscore/sciedbert/teach"
)

// The file's header says what it is. format rises when its tables change.
const (
	applicationID = 0x65647363 // "edsc"
	format        = 1
)

// A spec is a [teach.Spec] as JSON. An answer with no mark has NULL. Its cells are those of its row in a file, as JSON.
const schema = `
	CREATE TABLE questions (name TEXT PRIMARY KEY, spec TEXT NOT NULL) STRICT;
	CREATE TABLE answers (
		question TEXT NOT NULL REFERENCES questions ON DELETE CASCADE,
		id TEXT NOT NULL,
		text TEXT NOT NULL,
		mark TEXT,
		cells TEXT NOT NULL,
		PRIMARY KEY (question, id)
	) STRICT;`

// The one connection holds the file's lock, waits for the disk at each commit, and overwrites what is deleted.
const pragmas = `
	PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_size_limit = 0; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
	PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;`

// ErrNoQuestion is the error for a name that no question has.
var ErrNoQuestion = errors.New("no such question")

// Store is the questions of one file. It is safe for concurrent use.
type Store struct {
	db   *sql.DB
	base *teach.Base

	// A question is used under the lock that its name hashes to.
	locks [1024]sync.Mutex
	// open has the questions that were used last, each as the file has it.
	open *lru.Cache[string, *teach.Question]
	held atomic.Int64
}

// Open opens a file, or makes one that only its owner can read.
func Open(ctx context.Context, path string, base *teach.Base) (*Store, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	const mostOpen = 1000
	s := &Store{db: db, base: base}
	s.open, _ = lru.New[string, *teach.Question](mostOpen) // The size is valid.
	if err := s.prepare(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return s, nil
}

// prepare makes the tables of a new file, and refuses one that is not its own.
func (s *Store) prepare(ctx context.Context) error {
	if _, err := s.db.ExecContext(ctx, pragmas+"BEGIN EXCLUSIVE; COMMIT;"); err != nil {
		return fmt.Errorf("it isn't a file of marks, or another server has it open: %w", err)
	}
	var application, version, tables int
	const header = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`
	switch err := s.db.QueryRowContext(ctx, header).Scan(&application, &version, &tables); {
	case err != nil:
		return err
	case tables == 0:
		stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, format)
		return s.commit(ctx, sqlOf(schema+stamp))
	case application != applicationID:
		return errors.New("it is another program's database; give the name of a new file")
	case version > format:
		return fmt.Errorf("it has format %d, which needs a later edscore", version)
	}
	return nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

// statement is SQL with its arguments.
type statement struct {
	query string
	args  []any
}

// commit runs some statements as one transaction. Cancelling would cost the connection, and with it the file's lock.
func (s *Store) commit(ctx context.Context, statements ...statement) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, own := range statements {
		if _, err := tx.ExecContext(ctx, own.query, own.args...); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// each scans every row that a query selects into some variables, and then calls use.
func (s *Store) each(ctx context.Context, query statement, into []any, use func()) error {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), query.query, query.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

func sqlOf(query string, args ...any) statement { return statement{query, args} }
