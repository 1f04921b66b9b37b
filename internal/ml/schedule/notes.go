package schedule

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
)

// Notes is where a run says what it notices.
type Notes struct {
	Log *slog.Logger
	// Warnings holds what Warn was told, once each.
	Warnings []string
}

// NewNotes takes a logger that may be nil.
func NewNotes(logger *slog.Logger) *Notes {
	return &Notes{Log: cmp.Or(logger, slog.New(slog.DiscardHandler))}
}

// Warn logs a warning and keeps it for the result.
func (n *Notes) Warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if !slices.Contains(n.Warnings, message) {
		n.Warnings = append(n.Warnings, message)
		n.Log.Warn(message)
	}
}
