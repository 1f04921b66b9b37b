package plugins

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
)

// maxCalls is the most calls that a plugin gets at once.
const maxCalls = 16

var (
	errCrashed = errors.New("it crashed")
	errHung    = errors.New("it hung")
)

// plugin supervises one program: it starts it when needed, bounds each call, and
// restarts it after a crash.
type plugin struct {
	program
	opts  Options
	turns *semaphore.Weighted

	mu      sync.Mutex
	running *connection // nil between uses
	final   error       // once set, the answer to every call
}

func newPlugin(file program, opts Options) *plugin {
	return &plugin{program: file, opts: opts, turns: semaphore.NewWeighted(maxCalls)}
}

// request makes a call and checks its reply. An error that isn't a gRPC status means
// that the reply was bad.
type request func(context.Context, pb.ObjectiveServiceClient) error

// call makes the request, named method, trying again after each crash. Objectives
// keep no state, so a new process gives the answer that the old one would have.
func (p *plugin) call(ctx context.Context, method string, do request) error {
	if err := p.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	err := p.attempt(ctx, method, do)
	p.turns.Release(1)
	if !errors.Is(err, errCrashed) || p.opts.Restarts == 0 {
		return err
	}

	// A crash fails every call in flight. The retries take all the turns and run
	// alone, so that other calls can't use up this one's restarts.
	if err := p.turns.Acquire(ctx, maxCalls); err != nil {
		return err
	}
	defer p.turns.Release(maxCalls)
	for restart := 1; errors.Is(err, errCrashed) && restart <= p.opts.Restarts; restart++ {
		p.opts.Logger.WarnContext(ctx, "restarting a plugin",
			"path", p.path, "restart", restart, "of", p.opts.Restarts, "error", err)
		err = p.attempt(ctx, method, do)
	}
	if f, ok := errors.AsType[*fault](err); ok && errors.Is(err, errCrashed) {
		crash := fmt.Errorf("%w, and %d restarts didn't help", f.err, p.opts.Restarts)
		return &fault{path: f.path, err: crash, stderr: f.stderr}
	}
	return err
}

func (p *plugin) attempt(ctx context.Context, method string, do request) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	conn, err := p.connect(ctx)
	if err != nil {
		return err
	}

	// The plugin is told of cancellation but of no deadline: if it gave up first, its
	// status would be taken for a fault of another kind.
	callCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	stopForwarding := context.AfterFunc(ctx, func() { cancel(nil) })
	defer stopForwarding()
	timeout := time.AfterFunc(p.opts.CallTimeout, func() { cancel(errHung) })
	defer timeout.Stop()
	err = do(callCtx, conn.client)

	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(callCtx), errHung):
		hang := p.fault(conn.process, fmt.Errorf("%w: no answer to %s within %v", errHung, method, p.opts.CallTimeout))
		p.end(hang)
		return hang
	}
	return p.explain(conn, method, err)
}

// explain turns a failed call into an error for the user.
func (p *plugin) explain(conn *connection, method string, err error) error {
	s, isStatus := status.FromError(err)
	switch {
	case !isStatus:
		err = fmt.Errorf("bad reply to %s: %w", method, err)
	case s.Code() == codes.InvalidArgument:
		return fmt.Errorf("plugin %s: %s", p.path, s.Message())
	case s.Code() == codes.Unavailable || conn.process.hasExited():
		final := p.discard(conn)
		if final != nil {
			return final
		}
		err = fmt.Errorf("%w in %s (%s)", errCrashed, method, conn.process.outcome())
	case s.Code() == codes.ResourceExhausted:
		err = fmt.Errorf("a message of %s is too large (a reply may have %d bytes): %s",
			method, p.opts.MaxReplyBytes, s.Message())
	default:
		err = fmt.Errorf("%s failed: %s", method, s.Message())
	}
	return p.fault(conn.process, err)
}

func (p *plugin) fault(proc *process, err error) error {
	return &fault{path: p.path, err: err, stderr: proc.stderrTail()}
}

// connect returns the running process, starting it if there is none.
func (p *plugin) connect(ctx context.Context) (*connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.final != nil || p.running != nil {
		return p.running, p.final
	}
	if err := p.checkUnchanged(); err != nil {
		p.final = &fault{path: p.path, err: err}
		return nil, p.final
	}
	proc := newProcess(p.path, p.opts.Env)
	conn, err := launch(ctx, proc, p.opts)
	switch {
	case err == nil:
		p.running = conn
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		p.final = p.fault(proc, err)
	}
	return p.running, p.final
}

// discard ends a process whose connection broke. If the host broke it on purpose,
// discard returns the reason.
func (p *plugin) discard(conn *connection) error {
	conn.close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == conn {
		p.running = nil
	}
	return p.final
}

// stop ends the process, if there is one. The next call starts another.
func (p *plugin) stop() { p.end(nil) }

func (p *plugin) close() { p.end(fmt.Errorf("plugin %s: its host is closed", p.path)) }

// end ends the process and, given a reason, refuses all further calls.
func (p *plugin) end(reason error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.final == nil {
		p.final = reason
	}
	if p.running != nil {
		p.running.close()
		p.running = nil
	}
}
