// Package meter lets whoever asks for a read hear of the memory that it takes, and stop it.
package meter

import "context"

// Meter is told of bytes before they are taken. Its error ends the read.
type Meter func(bytes int64) error

type key struct{}

// With returns a context whose reads tell the meter.
func With(ctx context.Context, m Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the context's meter, or else one that allows everything.
func From(ctx context.Context) Meter {
	if m, ok := ctx.Value(key{}).(Meter); ok {
		return m
	}
	return func(int64) error { return nil }
}
