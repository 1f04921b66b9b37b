package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/progress"
)

// plainEvery is the time between lines of progress where there is no terminal to redraw one on.
const plainEvery = 20 * time.Second

// screen is standard error. It escapes control characters, which a name in a file may hold.
// On a terminal it also breaks long lines, and keeps a line of status below them.
type screen struct {
	mu       sync.Mutex
	raw      io.Writer
	terminal bool
	status   string
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func newScreen(w io.Writer) *screen { return &screen{raw: w, terminal: isTerminal(w)} }

func (s *screen) Write(p []byte) (int, error) {
	text := display.Text(string(p))
	if s.terminal {
		text = display.Wrap(text)
	}
	return len(p), s.print(s.raw, text)
}

// print writes text where the status was.
func (s *screen) print(w io.Writer, text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replaceStatus("")
	_, err := io.WriteString(w, text)
	return err
}

func (s *screen) replaceStatus(status string) {
	if status != s.status {
		fmt.Fprintf(s.raw, "\r%s\r%s", strings.Repeat(" ", len(s.status)), status)
		s.status = status
	}
}

// results returns standard output. Bytes go to a file or a pipe as they are, and to a terminal escaped.
func (s *screen) results(stdout io.Writer) io.Writer {
	if !isTerminal(stdout) {
		return stdout
	}
	return shownResults{s, stdout}
}

type shownResults struct {
	screen *screen
	raw    io.Writer
}

func (r shownResults) Write(p []byte) (int, error) {
	return len(p), r.screen.print(r.raw, display.Text(string(p)))
}

// follow shows the board's long phases until stop is called.
func (s *screen) follow(board *progress.Board) (stop func()) {
	every := plainEvery
	if s.terminal {
		every = time.Second / 4
	}
	ticker := time.NewTicker(every)
	stopped := make(chan struct{})
	var follower sync.WaitGroup
	follower.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				s.show(board)
			case <-stopped:
				s.show(&progress.Board{})
				return
			}
		}
	})
	return func() {
		close(stopped)
		follower.Wait()
	}
}

func (s *screen) show(board *progress.Board) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal {
		s.replaceStatus(board.Status(time.Second))
	} else if status := board.Status(plainEvery / 2); status != "" {
		fmt.Fprintln(s.raw, status)
	}
}
