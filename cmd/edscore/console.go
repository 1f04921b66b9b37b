package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/training"
)

// console shows notes, warnings and progress: a bar on a terminal, and plain lines otherwise.
// It is a slog.Handler that prints only the message and its attributes.
type console struct {
	mu     sync.Mutex
	screen *screen
	// pause is the work between two stages.
	pause *progress.Phase
	// The stage in progress:
	name           string
	bar            *progressbar.ProgressBar
	began, printed time.Time
	status         string
	best           *float64
}

func newConsole(w io.Writer) *console {
	s, ok := w.(*screen)
	if !ok {
		s = newScreen(w)
	}
	return &console{screen: s}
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
	fmt.Fprintln(c.screen, line)
}

// beginPause names the work that goes on until the next step of training. With no name, it only ends the last.
func (c *console) beginPause(ctx context.Context, name string) {
	if c.pause != nil {
		c.pause.End()
		c.pause = nil
	}
	if name != "" {
		c.pause = progress.Begin(ctx, name, "")
	}
}

func (c *console) progress(ctx context.Context, arm string, p training.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginPause(ctx, "")
	if p.Done {
		c.beginPause(ctx, "evaluating")
	}
	name := p.Stage
	if arm != "main" {
		name = display.Name(arm) + " " + name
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
	case c.screen.terminal:
		if c.bar == nil {
			c.bar = c.newBar(name, p.Steps)
		}
		_ = c.bar.Set(p.Step)
	case time.Since(c.printed) >= plainEvery:
		c.printed = time.Now()
		c.println(fmt.Sprintf("%s: step %d of %d%s", name, p.Step, p.Steps, c.status))
	}
}

// newBar keeps the end of a long name, so that the bar fits on a line and can be redrawn.
func (c *console) newBar(name string, steps int) *progressbar.ProgressBar {
	const longest = 24
	if letters := []rune(name); len(letters) > longest {
		name = "…" + string(letters[len(letters)-longest+1:])
	}
	fmt.Fprint(c.screen) // which takes away the status
	return progressbar.NewOptions(steps, progressbar.OptionSetWriter(c.screen.raw), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(12),
		progressbar.OptionSetDescription(name))
}

// finish takes away a bar that was left by an error.
func (c *console) finish(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginPause(ctx, "")
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
