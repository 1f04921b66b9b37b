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
	// Requests is the most that may be in progress at once, and Files the most of those that may have files.
	Requests int `json:"requests"`
	Files    int `json:"files"`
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
		Wait:             5 * time.Second,
	}
}

// check refuses limits that no request could meet.
func (l Limits) check() error {
	fewest := min(l.Rows, l.FileAnswers, l.FileInteractions, l.Requests, l.Files)
	if fewest < 1 || min(l.Bytes, l.FileBytes) < 1 || l.Wait <= 0 {
		return errors.New("every limit must be positive")
	}
	return nil
}

func tooMany(most int, what string) error {
	return tooManyRows.because("the request is over the limit of %d %s; send it in parts", most, what)
}

// sendLess is the advice for a file that is too large. Cutting a log anywhere would give a student two predictions.
const sendLess = "send fewer students at a time, each with all their rows, or use the command"

// mostUnpacked is how many times the limit on a file's bytes its cells may take in memory, if it is compressed.
const mostUnpacked = 8

// fileQuota holds the rows of a file to the limits as they are read.
type fileQuota struct {
	// what names the rows in an error, as in "answers".
	what             string
	rows, mostRows   int
	bytes, mostBytes int64
}

func (s *Server) newFileQuota(mostRows int, what string) *fileQuota {
	return &fileQuota{what: what, mostRows: mostRows, mostBytes: mostUnpacked * s.config.Limits.FileBytes}
}

// add counts a row that has these cells, and fails once the file is over a limit.
func (q *fileQuota) add(cells []string) error {
	q.rows++
	for _, cell := range cells {
		q.bytes += int64(len(cell))
	}
	switch {
	case q.rows > q.mostRows:
		return tooManyRows.because("the file is over the limit of %d %s; %s", q.mostRows, q.what, sendLess)
	case q.bytes > q.mostBytes:
		return tooManyBytes.because("unpacked, the file is over the limit of %d bytes; %s", q.mostBytes, sendLess)
	}
	return nil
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
		return tooManyAtOnce.because("%d %s are in progress, which is the limit; try again", cap(l), what)
	}
}

func (l limiter) release() { <-l }
