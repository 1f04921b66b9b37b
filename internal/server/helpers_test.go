package server

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/simulate"
)

const (
	answersModel  = "../../sciedbert/testdata/format-1"
	rubricModel   = "../../sciedbert/testdata/format-2/rubric"
	newItemsModel = "../../sciedbert/testdata/format-2/entailment"
	logsModel     = "../../dpa/testdata/format-2"

	goodAnswer = "the soup is hot and heat moves and metal conducts"
	oneAnswer  = `{"answers": [{"item": "spoon", "text": "` + goodAnswer + `"}]}`
	testToken  = "a token for the tests"
	// reviewBelow lets goodAnswer pass without review.
	reviewBelow = 0.9
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// start makes a server with a model of each kind, unless a change says otherwise.
func start(t *testing.T, changes ...func(*Config)) *Server {
	t.Helper()
	c := Config{
		Sources:  []Source{{Name: "answers", Dir: answersModel}, {Name: "logs", Dir: logsModel}},
		Settings: serving.Settings{ReviewBelow: new(reviewBelow)},
		Limits:   DefaultLimits(),
		Logger:   slog.New(slog.DiscardHandler),
	}
	for _, change := range changes {
		change(&c)
	}
	s := must(New(c))
	t.Cleanup(s.Close)
	return s
}

func serve(sources ...Source) func(*Config) { return func(c *Config) { c.Sources = sources } }

// serveOutcomes serves only a model of logs, which takes no threshold for review.
func serveOutcomes(c *Config) {
	c.Sources = []Source{{Name: "logs", Dir: outcomesModel}}
	c.Settings.ReviewBelow = nil
}

func withToken(c *Config) { c.Token = testToken }

func get(path string) *http.Request {
	return httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil)
}

func post(path, body string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	return request
}

// postForm takes names and contents in turn. A name of the form FIELD@FILE makes a file.
func postForm(path string, parts ...string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(parts); i += 2 {
		if field, file, isFile := strings.Cut(parts[i], "@"); isFile {
			must(io.WriteString(must(form.CreateFormFile(field, file)), parts[i+1]))
		} else {
			check(form.WriteField(field, parts[i+1]))
		}
	}
	check(form.Close())
	request := post(path, body.String())
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request
}

// send has the server answer a request, and holds both to the OpenAPI description.
func send(t *testing.T, s *Server, request *http.Request, status int) *httptest.ResponseRecorder {
	t.Helper()
	body := must(io.ReadAll(request.Body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, request)
	if reply.Code != status {
		t.Errorf("%s %.80s: status %d, want %d: %.300s", request.URL, body, reply.Code, status, reply.Body)
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	if err := conforms(request, reply); err != nil {
		t.Errorf("%s %.80s: %.600v", request.URL, body, err)
	}
	return reply
}

func decoded[T any](reply *httptest.ResponseRecorder) (value T) {
	check(json.Unmarshal(reply.Body.Bytes(), &value))
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.2000s", part, text)
		}
	}
}

// simulatedLog returns the path and the text of a log of three students.
func simulatedLog(t *testing.T) (path, text string) {
	dir := t.TempDir()
	must(simulate.New(3, 30).Write(t.Context(), dir, 3, 0))
	path = filepath.Join(dir, "log.csv")
	return path, string(must(os.ReadFile(path)))
}
