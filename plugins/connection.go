package plugins

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
)

// connection is a running plugin that has completed its handshake.
type connection struct {
	process *process
	client  pb.ObjectiveServiceClient
	close   func()
}

// launch starts the process and connects to it. After an error nothing is left running.
func launch(ctx context.Context, proc *process, opts Options) (*connection, error) {
	client := goplugin.NewClient(clientConfig(proc, opts))
	closeAll := sync.OnceFunc(func() {
		// go-plugin's own Kill waits without limit on a plugin that hangs, so it only tidies up.
		proc.stop()
		client.Kill()
	})

	ctx, cancel := context.WithTimeout(ctx, opts.StartTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, proc.kill)
	stub, err := dispense(client)
	inTime := stopWatching()
	if err == nil && inTime {
		return &connection{process: proc, client: stub, close: closeAll}, nil
	}
	closeAll()
	if !inTime {
		return nil, fmt.Errorf("no handshake within %v; a plugin prints its handshake line, flushes it, "+
			"and answers on its socket", opts.StartTimeout)
	}
	return nil, diagnose(proc, err)
}

func clientConfig(proc *process, opts Options) *goplugin.ClientConfig {
	return &goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{serviceKey: service{}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		RunnerFunc:       proc.runner,
		AutoMTLS:         onWindows,
		SkipHostEnv:      true,
		StartTimeout:     2 * opts.StartTimeout, // launch's own deadline comes first, and also covers connecting
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketParent()},
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		SyncStdout:       &proc.stderr,
		SyncStderr:       &proc.stderr,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(opts.MaxReplyBytes)),
			grpc.WithDefaultCallOptions(grpc.MaxCallSendMsgSize(maxMessage)),
			grpc.WithInitialWindowSize(window),
			grpc.WithInitialConnWindowSize(window),
		},
	}
}

func dispense(client *goplugin.Client) (pb.ObjectiveServiceClient, error) {
	protocol, err := client.Client()
	if err != nil {
		return nil, err
	}
	raw, err := protocol.Dispense(serviceKey)
	if err != nil {
		return nil, err
	}
	stub, ok := raw.(pb.ObjectiveServiceClient)
	if !ok {
		return nil, errors.New("it doesn't serve objectives")
	}
	return stub, nil
}

var handshakeLine = regexp.MustCompile(`^\d+\|(\d+)\|`)

// diagnose says why a process that has now ended failed to start.
func diagnose(proc *process, err error) error {
	if !proc.started {
		return fmt.Errorf("it can't be run: %w", err)
	}
	line := string(proc.stdout.line)
	match := handshakeLine.FindStringSubmatch(line)
	switch {
	case line == "":
		return fmt.Errorf("it ended before its handshake (%s)", proc.outcome())
	case match == nil:
		return fmt.Errorf("it printed %.200q on stdout before its handshake, which must come first; "+
			"print to stderr instead", line)
	case match[1] != strconv.Itoa(protocolVersion):
		return fmt.Errorf("it speaks protocol version %s, but this edscore speaks version %d; "+
			"rebuild it for this edscore", match[1], protocolVersion)
	}
	return fmt.Errorf("its handshake %.200q can't be used: %w", line, err)
}
