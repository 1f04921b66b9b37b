package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/training"
)

// console shows notes, warnings and progress: a bar on a terminal, and plain lines otherwise.
// It is a slog.Handler that prints only the message and its attributes.
type console struct {
	mu     sync.Mutex
	screen *screen
	// pause is the work that goes on while no stage does.
	pause *progress.Phase
	// stages has those in progress, the oldest first. There are several under --jobs.
	stages []*shownStage
	// bar follows the oldest stage.
	bar *progressbar.ProgressBar
}

// shownStage is a stage in progress.
type shownStage struct {
	id, name       string
	began, printed time.Time
	// loss is the latest, and validation the lowest error so far. Each is nil until it has been measured.
	loss, validation *float64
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
	for attribute := range r.Attrs {
		line += " " + attribute.String()
	}
	c.println(line)
	return nil
}

func (c *console) println(line string) {
	c.clearBar()
	fmt.Fprintln(c.screen, line)
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear() // progress that can't be shown stops nothing
	}
}

// beginPause names the work that goes on until the next step of training.
func (c *console) beginPause(ctx context.Context, name string) {
	c.pause = progress.Begin(ctx, name, "")
}

func (c *console) endPause() {
	if c.pause != nil {
		c.pause.End()
		c.pause = nil
	}
}

// training reports whether any stage is in progress.
func (c *console) training() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.stages) > 0
}

// progress shows a report on a stage of an arm.
func (c *console) progress(ctx context.Context, arm string, p training.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPause()
	stage := c.stageOf(arm, p)
	stage.note(p.Point)
	switch {
	case p.Done:
		c.endStage(stage, p)
	case p.Replayed:
	case c.screen.terminal:
		c.drawBar(stage, p)
	case time.Since(stage.printed) >= plainEvery:
		stage.printed = time.Now()
		c.println(fmt.Sprintf("%s: step %d of %d%s", stage.name, p.Step, p.Steps, stage.status()))
	}
	if len(c.stages) == 0 {
		c.beginPause(ctx, "evaluating")
	}
}

// stageOf returns the stage that a report is on, and begins it if it is new.
func (c *console) stageOf(arm string, p training.Progress) *shownStage {
	name := p.Stage
	if arm != experiment.MainArm {
		name = display.Name(arm) + " " + name
	}
	for _, stage := range c.stages {
		if stage.id == p.ID && stage.name == name {
			return stage
		}
	}
	now := time.Now()
	stage := &shownStage{id: p.ID, name: name, began: now, printed: now}
	c.stages = append(c.stages, stage)
	return stage
}

func (c *console) endStage(stage *shownStage, p training.Progress) {
	if p.Replayed {
		c.println(stage.name + ": already done")
	} else {
		took := time.Since(stage.began).Round(time.Second)
		c.println(fmt.Sprintf("%s: done after %d steps in %s%s", stage.name, p.Step, took, stage.status()))
	}
	if stage == c.stages[0] {
		c.bar = nil
	}
	c.stages = slices.DeleteFunc(c.stages, func(other *shownStage) bool { return other == stage })
}

// drawBar moves the bar if the stage is the oldest. The bar's label counts any others.
func (c *console) drawBar(stage *shownStage, p training.Progress) {
	if stage != c.stages[0] {
		return
	}
	label := stage.name
	if others := len(c.stages) - 1; others > 0 {
		label += fmt.Sprintf(" +%d", others)
	}
	label = keepEnd(label)
	if c.bar == nil {
		fmt.Fprint(c.screen) // which takes away the status
		c.bar = progressbar.NewOptions(p.Steps,
			progressbar.OptionSetWriter(c.screen.raw),
			progressbar.OptionSetDescription(label),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetWidth(12),
		)
	}
	_ = c.bar.Set(p.Step) // progress that can't be shown stops nothing
	c.bar.Describe(label) // after Set, since whichever comes first takes the turn to draw
}

// keepEnd shortens a long label, so that the bar fits on a line and can be redrawn.
func keepEnd(label string) string {
	const longest = 24
	letters := []rune(label)
	if len(letters) <= longest {
		return label
	}
	return "…" + string(letters[len(letters)-longest+1:])
}

// finish takes away a bar that was left by an error.
func (c *console) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPause()
	c.clearBar()
	c.bar = nil
}

// note takes in a point of the stage's curve, which may be nil.
func (s *shownStage) note(point *training.Point) {
	if point == nil {
		return
	}
	s.loss = new(point.Loss)
	if point.Validation != nil && (s.validation == nil || *point.Validation < *s.validation) {
		s.validation = new(*point.Validation)
	}
}

// status ends a line about the stage.
func (s *shownStage) status() string {
	status := ""
	if s.loss != nil {
		status += fmt.Sprintf(", loss %.4f", *s.loss)
	}
	if s.validation != nil {
		status += fmt.Sprintf(", best validation error %.4g", *s.validation)
	}
	return status
}
