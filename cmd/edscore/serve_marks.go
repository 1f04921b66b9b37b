package main

import (
	"context"
	"errors"
	"fmt"

	_ "modernc.org/sqlite" // Only the command links the driver.

	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// withMarks opens a file of marks with its base, and closes both after use.
func withMarks(ctx context.Context, path, name string, settings serving.Settings, use func(*marks.Store) error) error {
	options := []teach.Option{teach.WithLogger(settings.Logger), teach.WithMemory(256 << 20)}
	if settings.Threads != nil {
		options = append(options, teach.WithThreads(*settings.Threads))
	}
	base, err := teach.OpenBase(ctx, name, options...)
	if err != nil {
		return err
	}
	defer base.Close()
	store, err := marks.Open(ctx, path, base)
	if err != nil {
		return fmt.Errorf("--marks: %w", err)
	}
	return errors.Join(use(store), store.Close())
}
