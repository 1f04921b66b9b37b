package hub

import (
	"crypto/sha1" //nolint:gosec // Git names small files by SHA-1.
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	modelName   = "owner/tiny"
	weightsFile = "model.safetensors"
)

// A fakeHub replies as the real one does: it redirects small files within its own host, and
// weights to another.
type fakeHub struct {
	hub, storage *httptest.Server
	root         string // the cache

	sync.Mutex
	commit       string
	files        map[string]string
	serveWeights http.HandlerFunc          // replaces the storage host's reply
	busy         int                       // the number of requests that are still to get a 429
	refuse       func(http.ResponseWriter) // replaces the 429
	downloads    []string
	tokens       map[string][]string // Authorization headers by host
}

func newHub(t *testing.T) *fakeHub {
	t.Helper()
	h := &fakeHub{root: t.TempDir(), commit: strings.Repeat("a", 40), tokens: map[string][]string{}}
	h.files = map[string]string{
		configFile:              `{"model_type": "bert"}`,
		"vocab.txt":             "hello\n",
		"tokenizer_config.json": "{}",
		weightsFile:             strings.Repeat("0123456789", 1000),
		"pytorch_model.bin":     "pickled",
	}
	h.hub = httptest.NewServer(h)
	h.storage = httptest.NewServer(h)
	t.Cleanup(h.hub.Close)
	t.Cleanup(h.storage.Close)
	for key, value := range map[string]string{
		"HF_ENDPOINT":             h.hub.URL,
		"HF_HUB_CACHE":            h.root,
		"HF_TOKEN":                "",
		"HF_TOKEN_PATH":           filepath.Join(h.root, "token"),
		"HF_HUB_OFFLINE":          "",
		"HF_HUB_ETAG_TIMEOUT":     "",
		"HF_HUB_DOWNLOAD_TIMEOUT": "",
	} {
		t.Setenv(key, value)
	}
	return h
}

func (h *fakeHub) with(f func()) {
	h.Lock()
	defer h.Unlock()
	f()
}

func (h *fakeHub) downloaded() (names string) {
	h.with(func() { names = strings.Join(h.downloads, " ") })
	return names
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	resolving := strings.HasPrefix(r.URL.Path, "/"+modelName+"/resolve/")
	h.Lock()
	content, exists := h.files[name]
	commit := h.commit
	serveWeights := h.serveWeights
	h.tokens["http://"+r.Host] = append(h.tokens["http://"+r.Host], r.Header.Get("Authorization"))
	if r.Method == http.MethodGet && !resolving {
		h.downloads = append(h.downloads, name)
	}
	isBusy := h.busy > 0
	h.busy--
	h.Unlock()

	switch {
	case isBusy:
		h.serveBusy(w)
	case !resolving && path.Dir(r.URL.Path) != "/content":
		w.WriteHeader(http.StatusUnauthorized)
	case !exists:
		http.NotFound(w, r)
	case resolving && name == weightsFile:
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.storage.URL+"/content/"+name, http.StatusFound)
	case resolving:
		w.Header().Set("X-Repo-Commit", commit)
		blob := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha1.Sum(blob)))
		http.Redirect(w, r, "/content/"+name, http.StatusTemporaryRedirect)
	case name == weightsFile && serveWeights != nil:
		serveWeights(w, r)
	default:
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
	}
}

func (h *fakeHub) serveBusy(w http.ResponseWriter) {
	if h.refuse != nil {
		h.refuse(w)
		return
	}
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusTooManyRequests)
}
