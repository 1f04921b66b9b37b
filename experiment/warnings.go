package experiment

import (
	"context"
	"log/slog"
	"sync"
)

// warnings passes each of a run's warnings to its logger only once, since every arm repeats them.
type warnings struct {
	logger *slog.Logger
	mu     sync.Mutex
	given  map[string]bool
}

func newWarnings(logger *slog.Logger) *warnings {
	return &warnings{logger: logger, given: map[string]bool{}}
}

// give is safe for concurrent use.
func (w *warnings) give(warning string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.given[warning] {
		w.given[warning] = true
		w.logger.Warn(warning)
	}
}

func (w *warnings) giveAll(list []string) {
	for _, warning := range list {
		w.give(warning)
	}
}

// handlerFor returns the handler of a job's log. If other jobs run beside it, its notes name its arm.
func (w *warnings) handlerFor(j *job, besideOthers bool) slog.Handler {
	return jobHandler{Handler: w.logger.Handler(), warnings: w, job: j, namesArm: besideOthers}
}

// jobHandler keeps a job's warnings for the report, and passes its notes on.
type jobHandler struct {
	slog.Handler
	warnings *warnings
	job      *job
	namesArm bool
}

func (h jobHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn || h.Handler.Enabled(ctx, level)
}

func (h jobHandler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		h.job.Warnings = append(h.job.Warnings, r.Message)
		h.warnings.give(r.Message)
		return nil
	}
	if h.namesArm {
		r.AddAttrs(slog.String("arm", h.job.arm.Name))
	}
	return h.Handler.Handle(ctx, r)
}
