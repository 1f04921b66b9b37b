package plugins

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/edscore-go/edscore/pretrain"
)

// Serve offers the objectives to the host that started this program. It returns nil
// when the host has finished with them or has died, and main should then return.
//
// Serve takes over standard input, and nothing may be written to standard output
// before it is called. The host shows the end of standard error when there is a fault.
func Serve(factories ...pretrain.Factory) error {
	server, err := newServer(factories)
	if err != nil {
		return err
	}
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		return errors.New("this is a plugin, which edscore starts by itself; try: edscore plugin check " + os.Args[0])
	}

	done := make(chan error, 2)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // the host holds the other end for as long as it lives
		done <- nil
	}()
	go func() { done <- serveGRPC(server) }()
	return <-done
}

// serveGRPC prints the handshake, and answers calls until the host says to stop.
func serveGRPC(server *server) error {
	// go-plugin diverts the standard streams through gRPC, which loses what is written just
	// before a crash. The host reads the real ones, so the first call puts them back.
	stdout, stderr := os.Stdout, os.Stderr
	restoreStreams := sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })
	intercept := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		restoreStreams()
		return recovering(ctx, request, next)
	}
	newGRPCServer := func(options []grpc.ServerOption) *grpc.Server {
		options = append(options,
			grpc.UnaryInterceptor(intercept),
			grpc.MaxRecvMsgSize(maxMessage),
			grpc.InitialWindowSize(window),
			grpc.InitialConnWindowSize(window),
		)
		return grpc.NewServer(options...)
	}

	var log tail
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         goplugin.PluginSet{serviceKey: service{server: server}},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: &log, DisableTime: true}),
		GRPCServer:      newGRPCServer,
	})
	// go-plugin reports a failure only by logging it.
	if failure := log.String(); failure != "" {
		return errors.New(failure)
	}
	return nil
}

// recovering handles a call, and turns a panic into an error that has its stack.
func recovering(ctx context.Context, request any, handle grpc.UnaryHandler) (reply any, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = status.Errorf(codes.Internal, "panic: %v\n%s", r, debug.Stack())
		}
	}()
	return handle(ctx, request)
}
