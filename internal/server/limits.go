package server

import (
	"errors"
	"time"
)

// Limits bounds the memory that requests take, and the time for which they wait.
type Limits struct {
	// A request in JSON may have so many Bytes, and ask for so many Rows to be scored.
	Bytes int64 `json:"bytes"`
	Rows  int   `json:"rows"`
	// The files of a request may have so many bytes, answers or interactions.
	FileBytes        int64 `json:"file_bytes"`
	FileAnswers      int   `json:"file_answers"`
	FileInteractions int   `json:"file_interactions"`
	// So many Requests may be in progress at once, of which so many may have Files.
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
		FileBytes:        8 << 20, // below the size from which package input keeps a log in its cache
		FileAnswers:      20_000,
		FileInteractions: 200_000,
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

// mostUnpacked is how many times the limit on a file's bytes its cells may take in memory, if it is compressed.
const mostUnpacked = 8

// room holds the rows of a file to the limits as they are read.
type room struct {
	what             string
	rows, mostRows   int
	bytes, mostBytes int64
}

func (s *Server) newRoom(mostRows int, what string) *room {
	return &room{what: what, mostRows: mostRows, mostBytes: mostUnpacked * s.config.Limits.FileBytes}
}

// take counts a row that has these cells.
func (r *room) take(cells []string) error {
	r.rows++
	for _, cell := range cells {
		r.bytes += int64(len(cell))
	}
	switch {
	case r.rows > r.mostRows:
		return tooMany(r.mostRows, r.what)
	case r.bytes > r.mostBytes:
		return tooManyBytes.because("unpacked, the file is over the limit of %d bytes; send it in parts", r.mostBytes)
	}
	return nil
}

// places holds a value for each request in progress.
type places chan struct{}

// take takes a place if one is free, and never waits.
func (p places) take() bool {
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p places) leave() { <-p }
