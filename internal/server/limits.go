package server

import (
	"errors"
	"time"

	"github.com/edscore-go/edscore/internal/data/input"
)

// Limits bounds the memory that requests take, and the time for which they wait.
type Limits struct {
	// Bytes is the most bytes in a request of JSON, and Rows the most answers or histories in it.
	Bytes int64 `json:"bytes"`
	Rows  int   `json:"rows"`
	// These are the most bytes, answers and interactions in the files of one request.
	FileBytes        int64 `json:"file_bytes"`
	FileAnswers      int   `json:"file_answers"`
	FileInteractions int   `json:"file_interactions"`
	// Requests is the most that may be in progress at once, and Files the most of those whose files are being read.
	Requests int `json:"requests"`
	Files    int `json:"files"`
	// Memory is about the most bytes that all the requests in progress take together.
	Memory int64 `json:"-"`
	// Wait is how long a request may wait for its first turn at a model.
	Wait time.Duration `json:"-"`
}

// DefaultLimits returns the usual limits.
func DefaultLimits() Limits {
	return Limits{
		Bytes:            2 << 20,
		Rows:             1000,
		FileBytes:        64 << 20,
		FileAnswers:      20_000,
		FileInteractions: 2_000_000,
		Requests:         256,
		Files:            4,
		Memory:           512 << 20,
		Wait:             5 * time.Second,
	}
}

// check refuses limits that no request could meet.
func (l Limits) check() error {
	fewest := min(l.Rows, l.FileAnswers, l.FileInteractions, l.Requests, l.Files)
	if fewest < 1 || min(l.Bytes, l.FileBytes, l.Memory) < 1 || l.Wait <= 0 {
		return errors.New("every limit must be positive")
	}
	return nil
}

func tooMany(most int, what string) error {
	return tooManyRows.because("the request is over the limit of %d %s; send it in parts", most, what)
}

// sendLess is the advice for a file that is too large. Cutting a log anywhere would give a student two predictions.
const sendLess = "send fewer students at a time, each with all their rows, or use the command"

// fileQuota holds the rows of a file to the limits as they are read.
type fileQuota struct {
	x *exchange
	// what names the rows in an error, as in "answers".
	what           string
	rows, mostRows int
	// A row takes rowSize bytes of memory on its way to the reply, and so many copies of each cell and of its header.
	rowSize, copies int64
}

// heldRows is the quota for rows that stay in memory.
func heldRows(x *exchange, most int, what string) *fileQuota {
	return &fileQuota{x: x, what: what, mostRows: most, rowSize: resultSize, copies: 6}
}

// resultSize is about the memory that a score or an estimate takes, with its part of the reply.
const resultSize = 2 << 10

// add counts a row that has these cells, and fails once the file is over a limit.
func (q *fileQuota) add(cells []string) error {
	const headerSize = 8
	if q.rows++; q.rows > q.mostRows {
		return tooManyRows.because("the file is over the limit of %d %s; %s", q.mostRows, q.what, sendLess)
	}
	bytes := q.rowSize
	for _, cell := range cells {
		bytes += q.copies * int64(headerSize+len(cell))
	}
	return q.x.memory.take(bytes)
}

// addRow counts a whole row of a file.
func (q *fileQuota) addRow(row *input.Row) error {
	var cells []string
	for _, pair := range row.Cells {
		cells = append(cells, pair[0], pair[1])
	}
	return q.add(cells)
}

// limiter bounds the requests in progress. It holds a value for each.
type limiter chan struct{}

// acquire takes a place, or refuses the request at once if none is free. what names the requests in the refusal.
func (l limiter) acquire(what string) error {
	select {
	case l <- struct{}{}:
		return nil
	default:
		return l.refusal(what)
	}
}

func (l limiter) refusal(what string) error {
	return tooManyAtOnce.because("%d %s are in progress, which is the limit; try again", cap(l), what)
}

func (l limiter) release() { <-l }
