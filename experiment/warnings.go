package experiment

import (
	"context"
	"log/slog"
	"slices"
)

// warnings is a log handler that passes each warning on only once, since every arm
// repeats them, and keeps them for the report.
type warnings struct {
	slog.Handler
	list *[]string
}

// newWarnings starts by giving the warnings that are known before training.
func newWarnings(logger *slog.Logger, known []string) warnings {
	for _, warning := range known {
		logger.Warn(warning)
	}
	return warnings{logger.Handler(), &known}
}

func (w warnings) add(more ...string) { *w.list = appendNew(*w.list, more...) }

func (w warnings) Enabled(context.Context, slog.Level) bool { return true }

func (w warnings) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		if slices.Contains(*w.list, r.Message) {
			return nil
		}
		w.add(r.Message)
	}
	if !w.Handler.Enabled(ctx, r.Level) {
		return nil
	}
	return w.Handler.Handle(ctx, r)
}
