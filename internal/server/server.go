// Package server answers for saved models over HTTP.
//
// A new route needs an entry in [Server.routes], its handler, and an entry in openapi.yaml.
package server

import (
	"errors"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/internal/server/page"
	"github.com/edscore-go/edscore/internal/serving"
)

// Config says what a server serves, and how.
type Config struct {
	Sources []Source
	// Every model is opened with these Settings.
	Settings serving.Settings
	Limits   Limits
	// Marks, if set, has the questions that learn while they are marked. A server with those needs no Sources.
	Marks *marks.Store
	// Token must be sent as a bearer token. If it is empty, only requests that name a loopback host are answered.
	Token string
	// Logger gets a record of each request, with no part of its body.
	Logger *slog.Logger
}

// Check refuses sources and limits that can't be served.
func (c Config) Check() error { return errors.Join(c.Limits.check(), checkSources(c.Sources)) }

// Server is an [http.Handler].
type Server struct {
	config  Config
	mux     *http.ServeMux
	slots   []*slot
	metrics *metrics
	origins http.CrossOriginProtection
	// A request to a model holds a place in requests. One whose files have arrived also holds a place in uploads.
	requests, uploads limiter
	memory, disk      *budget
	// decoding lets a few large bodies be decoded at once, so that they leave the processors to the small.
	decoding *semaphore.Weighted
	// viewers lets a few questions be read at once, for the same reason.
	viewers *semaphore.Weighted
	// uploadDirs has the folder of each upload in progress.
	uploadDirs sync.Map
	// reloading lets one reload run at a time, and retiring waits for the models that were replaced.
	reloading sync.Mutex
	retiring  sync.WaitGroup
}

// A handler writes a reply, or returns the error that becomes one.
type handler func(*exchange) error

type route struct {
	method, path string
	handle       handler
	// A public route says nothing of any model, and needs no token.
	public bool
}

func (s *Server) routes() []route {
	scoreFile := s.withUpload(uploadRoute{
		handle: s.scoreFile,
		files:  []string{"file"},
		fields: []string{"set", "item", "keep", "details", "explain"},
	})
	classFiles := []string{"file", "exercises", "at"}
	predictFile := s.withUpload(uploadRoute{
		handle: s.predictFile,
		files:  classFiles,
		fields: []string{"set", "details", "outcome"},
	})
	class := s.withUpload(uploadRoute{
		handle: s.class,
		files:  classFiles,
		fields: []string{"settings", "outcome", "day", "only", "detail"},
	})
	histories := s.withUpload(uploadRoute{handle: s.histories, files: classFiles[:2], fields: []string{"set"}})
	file := []string{"file"}
	preview := s.withUpload(uploadRoute{handle: s.preview, files: file, fields: []string{"table", "sheet"}})
	answers := s.withUpload(uploadRoute{handle: s.answers, files: file, fields: []string{"settings"}})
	return append(s.questionRoutes(), []route{
		{method: "POST", path: "/v1/score", handle: s.withModel(serving.KindAnswers, s.score)},
		{method: "POST", path: "/v1/score/file", handle: s.withModel(serving.KindAnswers, scoreFile)},
		{method: "POST", path: "/v1/predict", handle: s.withModel(serving.KindLogs, s.predict)},
		{method: "POST", path: "/v1/predict/file", handle: s.withModel(serving.KindLogs, predictFile)},
		{method: "POST", path: "/v1/next", handle: s.withModel(serving.KindLogs, s.next)},
		{method: "POST", path: "/v1/histories", handle: s.withModel(serving.KindLogs, histories)},
		{method: "POST", path: "/v1/class", handle: s.withModel(serving.KindLogs, class)},
		{method: "POST", path: "/v1/preview", handle: s.withAnyModel(preview)},
		{method: "POST", path: "/v1/answers", handle: s.withAnyModel(answers)},
		{method: "GET", path: "/v1/models", handle: s.describeModels},
		{method: "GET", path: "/metrics", handle: adapt(s.metrics.handler())},
		{method: "GET", path: "/healthz", handle: health, public: true},
		{method: "GET", path: "/openapi.json", handle: describeAPI, public: true},
		{method: "GET", path: "/{$}", handle: adapt(page.Handler()), public: true},
		{method: "GET", path: "/page/{file}", handle: adapt(page.Handler()), public: true},
	}...)
}

// New loads the models.
func New(c Config) (*Server, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if len(c.Sources) == 0 && c.Marks == nil {
		return nil, errors.New("there is no model to serve")
	}
	s := &Server{
		config:   c,
		mux:      http.NewServeMux(),
		requests: make(limiter, c.Limits.Requests),
		uploads:  make(limiter, c.Limits.Files),
		memory:   newBudget("memory", c.Limits.Memory, 256<<10),
		disk:     newBudget("disk", 2*int64(c.Limits.Files)*c.Limits.FileBytes, 1<<20),
		viewers:  semaphore.NewWeighted(int64(2 * runtime.GOMAXPROCS(0))),
		decoding: semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2))),
	}
	s.metrics = newMetrics(s.requests)
	for _, source := range c.Sources {
		m, err := s.load(source)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.slots = append(s.slots, &slot{Source: source, kind: m.Kind, current: m})
		s.announce(m)
	}
	scoresAnswers := func(own *slot) bool { return own.kind == serving.KindAnswers }
	if c.Settings.ReviewBelow != nil && !slices.ContainsFunc(s.slots, scoresAnswers) {
		s.Close()
		return nil, errors.New("--review-below is for a model of answers, and none is being served")
	}
	for _, r := range s.routes() {
		s.mux.Handle(r.method+" "+r.path, s.instrument(r))
	}
	s.mux.Handle("/", s.instrument(route{path: "other", handle: s.noRoute, public: true}))
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// instrument checks a request's access, has the route answer it, and records the outcome.
func (s *Server) instrument(r route) http.HandlerFunc {
	path := strings.TrimSuffix(r.path, "{$}")
	return func(w http.ResponseWriter, request *http.Request) {
		began := time.Now()
		x := &exchange{ResponseWriter: w, request: request, status: http.StatusOK, decoding: s.decoding}
		x.memory.budget = s.memory
		defer x.memory.close()
		x.Header().Set("X-Content-Type-Options", "nosniff")
		x.Header().Set("Cache-Control", "no-store")
		err := s.checkAccess(x, r.public)
		if err == nil {
			err = r.handle(x)
		}
		if err != nil {
			x.refuse(err)
		}
		took := time.Since(began)
		s.metrics.countRequest(path, x, took)
		x.log(s.config.Logger, path, took)
	}
}

func adapt(h http.Handler) handler {
	return func(x *exchange) error {
		h.ServeHTTP(x, x.request)
		return nil
	}
}

func (s *Server) noRoute(x *exchange) error {
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		asked := *x.request
		asked.Method = method
		if _, pattern := s.mux.Handler(&asked); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return noSuchRoute.because("nothing is here; /openapi.json lists the routes")
	}
	x.Header().Set("Allow", strings.Join(allowed, ", "))
	return wrongMethod.because("%.100s takes %s", x.request.URL.Path, strings.Join(allowed, " or "))
}
