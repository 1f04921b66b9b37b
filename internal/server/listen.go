package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"
)

// Serve answers until ctx ends. It then stops listening, and gives the requests in progress
// the time drain to finish. After that it cancels them and removes their uploads, and its error is an [ErrCutOff].
func (s *Server) Serve(ctx context.Context, listener net.Listener, drain time.Duration) error {
	work, cancelWork := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelWork()
	server := &http.Server{
		BaseContext:       func(net.Listener) context.Context { return work },
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelError),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	s.config.Logger.Info("listening", "address", listener.Addr().String())
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}

	s.config.Logger.Info("draining", "requests", len(s.requests))
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if server.Shutdown(draining) == nil {
		return nil
	}
	err := fmt.Errorf("%d requests %w, since they had not finished after %v", len(s.requests), ErrCutOff, drain)
	cancelWork()
	err = errors.Join(err, server.Close())
	const unwinding = 250 * time.Millisecond // in which most remove their own files
	for began := time.Now(); len(s.requests) > 0 && time.Since(began) < unwinding; {
		time.Sleep(unwinding / 25)
	}
	for dir := range s.uploadDirs.Range {
		err = errors.Join(err, os.RemoveAll(dir.(string)))
	}
	return err
}

// ErrCutOff means that some requests may still be running, for which [Server.Close] would wait.
var ErrCutOff = errors.New("were cut off")
