package server

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/serving"
)

// A gate holds up every batch until it is opened, and counts them.
type gate struct {
	reached, open chan struct{}
	batches       atomic.Int64
}

type gatedDevice struct {
	ml.Device
	gate *gate
}

func newGate() *gate { return &gate{reached: make(chan struct{}), open: make(chan struct{})} }

// install gives each model one thread, and so room for rowsPerThread rows.
func (g *gate) install(c *Config) {
	c.Settings.Threads = new(1)
	c.Settings.Processor = gatedCPU{Processor: devices.CPU, gate: g}
}

type gatedCPU struct {
	devices.Processor
	gate *gate
}

func (c gatedCPU) NewDevice(o ml.Options) ml.Device {
	return gatedDevice{c.Processor.NewDevice(o), c.gate}
}

func (d gatedDevice) Do(ctx context.Context, f func(ml.Backend)) error {
	batch := d.gate.batches.Add(1)
	if batch == 1 {
		close(d.gate.reached)
	}
	<-d.gate.open
	return d.Device.Do(ctx, f)
}

func TestRequestsShareBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		s := start(t, g.install)
		var clients sync.WaitGroup
		for range 10 {
			clients.Go(func() { send(t, s, post("/v1/score", `{"answers": [{"item": "glass", "text": "a"}]}`), 200) })
			synctest.Wait()
		}
		close(g.open)
		clients.Wait()
		if batches := g.batches.Load(); batches != 2 {
			t.Errorf("one request, and nine that came meanwhile, took %d batches", batches)
		}
	})
}

func TestOverloadIsShedAndThenOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		const turns = 2
		large := `{"answers": [{"item": "glass", "text": "` + strings.Repeat("cold air ", 2000) + `"}]}`
		s := start(t, g.install, func(c *Config) { c.Limits.Requests = turns + 1 })
		var clients sync.WaitGroup
		for range turns {
			clients.Go(func() { send(t, s, post("/v1/score", large), 200) })
		}
		synctest.Wait()
		began := time.Now()
		waited := make(chan *httptest.ResponseRecorder)
		go func() { waited <- send(t, s, post("/v1/score", large), 429) }()
		synctest.Wait()

		contains(t, send(t, s, post("/v1/score", oneAnswer), 429).Body.String(), "too_many_requests", "3 requests")
		send(t, s, get("/healthz"), 200)
		if took := time.Since(began); took != 0 {
			t.Errorf("a request past the limit waited for %v", took)
		}
		contains(t, (<-waited).Body.String(), "waited_too_long")
		if took := time.Since(began); took != s.config.Limits.Wait {
			t.Errorf("a request in the queue waited for %v", took)
		}
		close(g.open)
		clients.Wait()
		send(t, s, post("/v1/score", oneAnswer), 200)
		contains(t, send(t, s, get("/metrics"), 200).Body.String(), "edscore_requests_in_progress 0")
	})
}

func TestALargeRequestLeavesRoomForASmallOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1, time.Second)
		slow := func(_ context.Context, some []int) ([]int, error) {
			time.Sleep(time.Minute)
			return some, nil
		}
		var large sync.WaitGroup
		work := func(size int) int { return size }
		for range 2 {
			large.Go(func() {
				if done, err := inTurns(t.Context(), q, slices.Repeat([]int{5000}, 10), work, slow); len(done) != 10 {
					t.Errorf("the large request got %d rows, and the error %v", len(done), err)
				}
			})
		}
		synctest.Wait()
		began := time.Now()
		if _, err := inTurns(t.Context(), q, []int{1}, work, slow); err != nil || time.Since(began) != time.Minute {
			t.Errorf("the small request took %v, and got the error %v", time.Since(began), err)
		}
		large.Wait()
	})
}

// replace makes dir a copy of a model.
func replace(dir, model string) string {
	check(os.RemoveAll(dir))
	check(os.CopyFS(dir, os.DirFS(model)))
	return must(serving.Identify(dir)).Version
}

func versionOf(reply *httptest.ResponseRecorder) string {
	return reply.Header().Get("Edscore-Model-Version")
}

func TestARequestFinishesOnTheVersionThatItBeganWith(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "model")
		old := replace(dir, answersModel)
		g := newGate()
		s := start(t, g.install, serve(Source{Name: "m", Dir: dir}))
		begun := make(chan *httptest.ResponseRecorder)
		go func() { begun <- send(t, s, post("/v1/score", oneAnswer), 200) }()
		<-g.reached
		fresh := replace(dir, rubricModel)
		check(s.Reload())
		synctest.Wait()
		close(g.open)
		contains(t, (<-begun).Body.String(), old, `"prediction":"2"`)
		contains(t, send(t, s, post("/v1/score", oneAnswer), 200).Body.String(), fresh, "unknown_item")
	})
}

func TestReloadsUnderLoadLoseNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	wanted := map[string]string{}
	wanted[replace(dir, rubricModel)] = "unknown_item"
	wanted[replace(dir, answersModel)] = `"prediction":"2"`
	s := start(t, serve(Source{Name: "m", Dir: dir}))
	served := make(chan string)
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for range 16 {
		clients.Go(func() {
			for ctx.Err() == nil {
				reply := send(t, s, post("/v1/score", oneAnswer), 200)
				contains(t, reply.Body.String(), wanted[versionOf(reply)])
				select {
				case served <- versionOf(reply):
				default:
				}
			}
		})
	}
	for i := range 6 {
		version := replace(dir, []string{rubricModel, answersModel}[i%2])
		check(s.Reload())
		for got := <-served; got != version && !t.Failed(); {
			got = <-served
		}
	}
	stop()
	clients.Wait()
}

func TestADamagedModelLeavesTheOldOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	old := replace(dir, answersModel)
	s := start(t, serve(Source{Name: "m", Dir: dir}))
	for complaint, damage := range map[string]func(){
		"cut short":           func() { check(os.Truncate(filepath.Join(dir, "encoder-1.safetensors"), 1000)) },
		"manifest.json is":    func() { check(os.Truncate(filepath.Join(dir, "manifest.json"), 10)) },
		"not a model":         func() { check(os.RemoveAll(dir)) },
		"this is a dpa model": func() { replace(dir, logsModel) },
	} {
		replace(dir, rubricModel)
		damage()
		if err := s.Reload(); err == nil {
			t.Errorf("no error for %q", complaint)
		}
		contains(t, send(t, s, post("/v1/score", oneAnswer), 200).Body.String(), old, `"prediction":"2"`)
		contains(t, send(t, s, get("/v1/models"), 200).Body.String(), "reload_error", complaint)
	}
	fresh := replace(dir, rubricModel)
	check(s.Reload())
	all := send(t, s, get("/metrics"), 200).Body.String() + send(t, s, get("/v1/models"), 200).Body.String()
	contains(t, all, `edscore_reloads_total{model="m",outcome="failed"} 4`, fresh)
	if strings.Contains(all, old) || strings.Contains(all, "reload_error") {
		t.Errorf("the old version or its error is still in:\n%s", all)
	}
}

// closing tells when a listener has been closed.
type closing struct {
	net.Listener
	closed chan struct{}
}

func (c closing) Close() error {
	defer close(c.closed)
	return c.Listener.Close()
}

func TestStoppingWaitsForRequestsAsLongAsItMay(t *testing.T) {
	for _, drain := range []time.Duration{time.Hour, 0} {
		g := newGate()
		s := start(t, g.install)
		listener := closing{Listener: must(net.Listen("tcp", "127.0.0.1:0")), closed: make(chan struct{})}
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- s.Serve(ctx, listener, drain) }()
		answered := make(chan bool)
		go func() {
			reply, err := http.Post("http://"+listener.Addr().String()+"/v1/score", "", strings.NewReader(oneAnswer))
			answered <- err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
		}()
		<-g.reached
		stop()
		<-listener.closed
		if drain == 0 {
			err := <-stopped
			ok := <-answered
			if ok || err == nil || !strings.Contains(err.Error(), "1 requests were cut off") {
				t.Errorf("with no time to drain, the error is %v", err)
			}
			close(g.open)
			continue
		}
		close(g.open)
		ok := <-answered
		err := <-stopped
		if !ok || err != nil {
			t.Errorf("the request was answered: %v; the error is %v", ok, err)
		}
	}
}
