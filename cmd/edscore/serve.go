package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/internal/server"
	"github.com/edscore-go/edscore/internal/text/language"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve --model [NAME=]DIR...|--marks FILE",
		Short: "Serve models over HTTP, with a page for teachers",
		Long: "Serve models over HTTP, with a page for teachers. With --marks, also serve questions that learn " +
			"while they are marked. SIGHUP reads the models again, and SIGTERM stops " +
			"once the requests in progress are done. Any address but loopback needs a bearer token in " +
			server.TokenVariable + ".",
	}
	flags := cmd.Flags()
	models := flags.StringArray("model", nil, "a model's `folder`, or NAME=DIR; give it once for each model")
	marksFile := flags.String("marks", "", "an SQLite `file` for questions that learn while they are marked")
	base := flags.String("base", language.EnglishBase, "the encoder for --marks: a Hugging Face `name` or a folder")
	addr := flags.String("addr", "127.0.0.1:8080", "the `host:port` to listen on; port 0 takes a free one")
	running := addRuntimeFlags(cmd)
	running.addReviewBelow()
	config := server.Config{Limits: server.DefaultLimits(), Token: strings.TrimSpace(os.Getenv(server.TokenVariable))}
	limits := &config.Limits
	flags.Int64Var(&limits.Bytes, "max-bytes", limits.Bytes, "the most `bytes` of JSON in a request")
	flags.IntVar(&limits.Rows, "max-rows", limits.Rows, "the most answers or histories in a request of JSON")
	flags.IntVar(&limits.Requests, "max-requests", limits.Requests, "the most requests in progress at once")
	flags.Int64Var(
		&limits.Memory,
		"max-memory",
		limits.Memory,
		"the most `bytes` that the requests in progress take together",
	)
	flags.DurationVar(&limits.Wait, "max-wait", limits.Wait, "the longest that a request waits for its model")
	drain := flags.Duration("drain", 25*time.Second, "how long the requests in progress get to finish after SIGTERM")
	cmd.MarkFlagsOneRequired("model", "marks")
	cmd.PreRunE = func(_ *cobra.Command, more []string) error {
		for _, model := range slices.Concat(*models, more) {
			config.Sources = append(config.Sources, server.ParseSource(model))
		}
		if flags.Changed("base") && *marksFile == "" {
			return errors.New("--base is the encoder for --marks, which is not given")
		}
		return config.Check()
	}
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		config.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
		config.Settings = running.settings(config.Logger)
		address, err := server.Address(*addr, config.Token)
		if err != nil {
			return err
		}
		if *marksFile == "" {
			return serve(cmd, config, address, *drain)
		}
		return withMarks(cmd.Context(), *marksFile, *base, config.Settings, func(store *marks.Store) error {
			config.Marks = store
			return serve(cmd, config, address, *drain)
		})
	})
	return cmd
}

func serve(cmd *cobra.Command, config server.Config, address *net.TCPAddr, drain time.Duration) (err error) {
	// A hangup that comes while the models load must not end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	s, err := server.New(config)
	if err != nil {
		return err
	}
	defer func() {
		if !errors.Is(err, server.ErrCutOff) {
			s.Close()
		}
	}()
	defer limitGarbage(config.Limits.Memory)()
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())

	finishing.Store(true) // so that Ctrl-C drains too
	defer finishing.Store(false)
	ctx, stop := context.WithCancel(cmd.Context())
	var reloading sync.WaitGroup
	reloading.Go(func() { s.ReloadOn(ctx, hangups) })
	err = s.Serve(ctx, listener, drain)
	stop()
	reloading.Wait()
	return err
}

// limitGarbage has the collector keep the process within what it has now and half as much again as the requests may
// take, unless GOMEMLIMIT says otherwise. It returns the function that undoes that.
func limitGarbage(requests int64) (undo func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	before := debug.SetMemoryLimit(int64(stats.Sys-stats.HeapReleased) + requests*3/2)
	return func() { debug.SetMemoryLimit(before) }
}
