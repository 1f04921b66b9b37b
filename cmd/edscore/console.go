package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/edscore-go/edscore/training"
)

// console shows notes, warnings and progress: a bar on a terminal, and plain lines otherwise.
// It is a slog.Handler that prints only the message and its attributes.
type console struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	// The stage in progress:
	name           string
	bar            *progressbar.ProgressBar
	began, printed time.Time
	status         string
	best           *float64
}

func newConsole(w io.Writer) *console {
	file, ok := w.(*os.File)
	return &console{w: w, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (c *console) logger() *slog.Logger { return slog.New(c) }

func (c *console) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (c *console) WithAttrs([]slog.Attr) slog.Handler               { return c }
func (c *console) WithGroup(string) slog.Handler                    { return c }

func (c *console) Handle(_ context.Context, r slog.Record) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := r.Message
	if r.Level >= slog.LevelWarn {
		line = "warning: " + line
	}
	r.Attrs(func(a slog.Attr) bool { line += " " + a.String(); return true })
	c.println(line)
	return nil
}

func (c *console) println(line string) {
	if c.bar != nil {
		_ = c.bar.Clear() // progress that can't be shown stops nothing
	}
	fmt.Fprintln(c.w, line)
}

func (c *console) progress(arm string, p training.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := p.Stage
	if arm != "main" {
		name = arm + " " + name
	}
	if name != c.name {
		c.name, c.began, c.printed, c.status, c.best = name, time.Now(), time.Now(), "", nil
	}
	if p.Point != nil {
		if v := p.Point.Validation; v != nil && (c.best == nil || *v < *c.best) {
			c.best = v
		}
		if c.status = fmt.Sprintf(", loss %.4f", p.Point.Loss); c.best != nil {
			c.status += fmt.Sprintf(", best validation error %.4g", *c.best)
		}
	}
	switch {
	case p.Done && p.Replayed:
		c.println(name + ": already done")
	case p.Done:
		c.println(fmt.Sprintf("%s: done after %d steps in %s%s", name, p.Step, time.Since(c.began).Round(time.Second), c.status))
		c.bar = nil
	case p.Replayed:
	case c.terminal:
		if c.bar == nil {
			c.bar = progressbar.NewOptions(p.Steps, progressbar.OptionSetWriter(c.w), progressbar.OptionShowCount(),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(16), progressbar.OptionSetDescription(name))
		}
		_ = c.bar.Set(p.Step)
	case time.Since(c.printed) >= 20*time.Second:
		c.printed = time.Now()
		c.println(fmt.Sprintf("%s: step %d of %d%s", name, p.Step, p.Steps, c.status))
	}
}

// finish takes away a bar that was left by an error.
func (c *console) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
