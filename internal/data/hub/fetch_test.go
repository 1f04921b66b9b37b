package hub

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const everyFile = "config.json vocab.txt tokenizer_config.json model.safetensors"

func mustFetch(t *testing.T) string {
	t.Helper()
	dir, err := Fetch(t.Context(), modelName, nil)
	if err != nil {
		t.Error(err)
	}
	return dir
}

func wantError(t *testing.T, name, want string) error {
	t.Helper()
	_, err := Fetch(t.Context(), name, nil)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want an error with %q", name, err, want)
	}
	return err
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %d bytes, want %d (%v)", path, len(got), len(want), err)
	}
}

func TestFetchFillsTheCacheOnce(t *testing.T) {
	h := newHub(t)
	last := map[string][2]int64{}
	record := func(file string, done, total int64) { last[file] = [2]int64{done, total} }
	dir, err := Fetch(t.Context(), modelName, record)
	if err != nil {
		t.Fatal(err)
	}
	model := filepath.Join(h.root, "models--owner--tiny")
	if want := filepath.Join(model, "snapshots", h.commit); dir != want {
		t.Errorf("got %s, want %s", dir, want)
	}
	wantContent(t, filepath.Join(model, "refs", "main"), h.commit)
	wantContent(t, filepath.Join(dir, weightsFile), h.files[weightsFile])
	// The id is from: echo hello | git hash-object --stdin
	target, _ := os.Readlink(filepath.Join(dir, "vocab.txt"))
	if target != "../../blobs/ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("vocab.txt links to %q", target)
	}
	if last[weightsFile] != [2]int64{10000, 10000} {
		t.Errorf("progress ended at %v", last)
	}
	if mustFetch(t) != dir || h.downloaded() != everyFile {
		t.Errorf("two fetches downloaded %s", h.downloaded())
	}
}

func TestConcurrentFetchesShareDownloads(t *testing.T) {
	h := newHub(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { mustFetch(t) })
	}
	group.Wait()
	if h.downloaded() != everyFile {
		t.Errorf("downloaded %s", h.downloaded())
	}
}

func TestOlderCheckpoint(t *testing.T) {
	h := newHub(t)
	h.files[configFile] = "{}"
	delete(h.files, weightsFile)
	delete(h.files, "tokenizer_config.json")
	wantContent(t, filepath.Join(mustFetch(t), "pytorch_model.bin"), "pickled")
	wantContent(t, filepath.Join(h.root, "models--owner--tiny", ".no_exist", h.commit, weightsFile), "")
}

func TestRefusals(t *testing.T) {
	h := newHub(t)
	h.files[configFile] = `{"model_type": "mpnet"}`
	_ = wantError(t, modelName, `"mpnet"`)
	if h.downloaded() != configFile {
		t.Errorf("downloaded %s", h.downloaded())
	}
	_ = wantError(t, "owner/other", "HF_TOKEN")
	for _, name := range []string{"", "./absent", "a/b/c", "a--b", "a/b?c"} {
		_ = wantError(t, name, "no such folder")
	}
	h.with(func() { h.commit = "../elsewhere" })
	_ = wantError(t, modelName, "X-Repo-Commit")
	h.with(func() {
		h.commit = "b"
		h.files = map[string]string{configFile: "{}", "vocab.txt": "a"}
	})
	_ = wantError(t, modelName, "no model.safetensors or pytorch_model.bin")
}

func TestFolder(t *testing.T) {
	h := newHub(t)
	dir := mustFetch(t)
	h.hub.Close()
	if got, err := Fetch(t.Context(), dir, nil); got != dir || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_ = wantError(t, filepath.Join(dir, weightsFile), "give the folder")
	_ = wantError(t, t.TempDir(), configFile)
}

func TestTokenStaysWithTheHub(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_TOKEN", "made-up")
	mustFetch(t)
	h.with(func() {
		for host, want := range map[string]string{h.hub.URL: "Bearer made-up", h.storage.URL: ""} {
			if got := slices.Compact(h.tokens[host]); !slices.Equal(got, []string{want}) {
				t.Errorf("%s saw %q, want %q", host, got, want)
			}
		}
	})
}

func TestWithoutTheHub(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	if err := wantError(t, modelName, "HF_HUB_OFFLINE"); !errors.Is(err, ErrUnavailable) || h.downloaded() != "" {
		t.Errorf("offline: %v, after downloading %q", err, h.downloaded())
	}
	t.Setenv("HF_HUB_OFFLINE", "0")
	dir := mustFetch(t)

	h.with(func() { h.commit = "newer" })
	t.Setenv("HF_HUB_OFFLINE", "true")
	if got := mustFetch(t); got != dir {
		t.Errorf("offline: got %s", got)
	}
	t.Setenv("HF_HUB_OFFLINE", "")
	h.hub.Close()
	if got := mustFetch(t); got != dir {
		t.Errorf("unreachable: got %s", got)
	}
	if err := wantError(t, "owner/other", "check the network"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("%v is not ErrUnavailable", err)
	}
}

func TestNewCommitReusesUnchangedFiles(t *testing.T) {
	h := newHub(t)
	mustFetch(t)
	h.with(func() {
		h.commit = "newer"
		h.files["vocab.txt"] = "bye\n"
		h.downloads = nil
	})
	wantContent(t, filepath.Join(mustFetch(t), "vocab.txt"), "bye\n")
	if h.downloaded() != "vocab.txt" {
		t.Errorf("downloaded %s", h.downloaded())
	}
}

func TestBrokenDownloadIsNeverKept(t *testing.T) {
	for want, serve := range map[string]http.HandlerFunc{
		"its hash is":      func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 10000)) },
		"instead of 10000": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 20000)) },
		"got 5 bytes":      func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "01234") },
		"503": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
		},
		"nothing arrived": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(want, func(t *testing.T) {
			h := newHub(t)
			h.serveWeights = serve
			if want == "nothing arrived" {
				t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.2")
			}
			_ = wantError(t, modelName, want)
			if blobs, _ := filepath.Glob(filepath.Join(h.root, "*", "blobs", "*")); len(blobs) > 3 {
				t.Errorf("more than the small files was kept: %v", blobs)
			}
			t.Setenv("HF_HUB_OFFLINE", "1")
			_ = wantError(t, modelName, "no whole copy")
		})
	}
}

func TestCutConnectionIsResumed(t *testing.T) {
	h := newHub(t)
	content := h.files[weightsFile]
	h.serveWeights = func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "bytes=4321-" {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
			return
		}
		w.Header().Set("Content-Length", "10000")
		_, _ = io.WriteString(w, content[:4321])
	}
	wantContent(t, filepath.Join(mustFetch(t), weightsFile), content)
}

func TestTruncatedCopyIsReplaced(t *testing.T) {
	h := newHub(t)
	path := filepath.Join(mustFetch(t), weightsFile)
	if err := os.Truncate(path, 10); err != nil {
		t.Fatal(err)
	}
	mustFetch(t)
	wantContent(t, path, h.files[weightsFile])
}

func TestCancel(t *testing.T) {
	h := newHub(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h.serveWeights = func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}
	if _, err := Fetch(ctx, modelName, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCacheRoot(t *testing.T) {
	for _, key := range []string{"XDG_CACHE_HOME", "HF_HOME", "HUGGINGFACE_HUB_CACHE", "HF_HUB_CACHE"} {
		t.Setenv(key, "")
	}
	for _, c := range []struct{ key, value, want string }{ // each overrides those before it
		{"HOME", "/me", "/me/.cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "/xdg", "/xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "/me/hf/hub"},
		{"HF_HUB_CACHE", "/models", "/models"},
	} {
		t.Setenv(c.key, c.value)
		if got, err := cacheRoot(); got != c.want || err != nil {
			t.Errorf("with %s: got %q, %v", c.key, got, err)
		}
	}
}

func TestAPinnedNameNeverMoves(t *testing.T) {
	h := newHub(t)
	first := strings.Repeat("a", 40)
	dir, err := Fetch(t.Context(), modelName+"@"+first, nil)
	if err != nil || Commit(dir) != first {
		t.Fatalf("got %s, %v", dir, err)
	}
	h.with(func() {
		h.commit = strings.Repeat("b", 40)
		h.files["vocab.txt"] = "moved\n"
	})
	if moved := mustFetch(t); Commit(moved) != strings.Repeat("b", 40) {
		t.Errorf("the main branch is at %s", moved)
	}
	if again, err := Fetch(t.Context(), modelName+"@"+first, nil); err != nil || again != dir {
		t.Errorf("got %s, %v", again, err)
	}
	wantContent(t, filepath.Join(dir, "vocab.txt"), "hello\n")
	_ = wantError(t, modelName+"@"+strings.Repeat("c", 40), "answered with commit")
	_ = wantError(t, modelName+"@main", "40 hexadecimal digits")
	t.Setenv("HF_HUB_OFFLINE", "1")
	_ = wantError(t, modelName+"@"+strings.Repeat("c", 40), "HF_HUB_OFFLINE")
}

func TestABusyHubIsWaitedForUnlessTheCacheWillDo(t *testing.T) {
	h := newHub(t)
	h.busy = 1
	began := time.Now()
	dir := mustFetch(t)
	if waited := time.Since(began); waited < time.Second {
		t.Errorf("it was asked to wait a second, and waited %v", waited)
	}
	h.with(func() { h.busy = 100 })
	if again := mustFetch(t); again != dir {
		t.Errorf("got %s", again)
	}
	h.with(func() {
		if h.busy != 99 {
			t.Errorf("it asked %d times, though it has a copy", 100-h.busy)
		}
	})
}

func TestALaterRunResumesADownload(t *testing.T) {
	h := newHub(t)
	content := h.files[weightsFile]
	h.serveWeights = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10000")
		_, _ = io.WriteString(w, content[:4321])
	}
	_ = wantError(t, modelName, "try again")
	h.with(func() {
		h.serveWeights = func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Range"); got != "bytes=4321-" {
				t.Errorf("it asked for the range %q", got)
			}
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		}
	})
	wantContent(t, filepath.Join(mustFetch(t), weightsFile), content)
}

func TestTheStoredTokenIsSent(t *testing.T) {
	h := newHub(t)
	if err := os.WriteFile(os.Getenv("HF_TOKEN_PATH"), []byte("stored\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	mustFetch(t)
	if hub, storage := h.tokens[h.hub.URL], h.tokens[h.storage.URL]; hub[0] != "Bearer stored" || storage[0] != "" {
		t.Errorf("the hub got %q, and the storage host %q", hub, storage)
	}
}

func TestATokenizerComesWithoutWeights(t *testing.T) {
	h := newHub(t)
	_, err := FetchTokenizer(t.Context(), modelName, nil)
	if err != nil || h.downloaded() != "config.json vocab.txt tokenizer_config.json" {
		t.Errorf("downloaded %s, %v", h.downloaded(), err)
	}
}

func TestShardsAreFetched(t *testing.T) {
	h := newHub(t)
	delete(h.files, weightsFile)
	h.files[shardIndex] = `{"weight_map": {"a": "one.safetensors", "b": "two.safetensors", "c": "one.safetensors"}}`
	h.files["one.safetensors"] = "1"
	h.files["two.safetensors"] = "2"
	wantContent(t, filepath.Join(mustFetch(t), "two.safetensors"), "2")
	h.with(func() {
		h.commit = "b"
		h.files[shardIndex] = `{"weight_map": {"a": "../one.safetensors"}}`
	})
	_ = wantError(t, modelName, "not a file of weights beside it")
}

func TestAGitLFSPointerIsNamed(t *testing.T) {
	dir := t.TempDir()
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
	for name, content := range map[string]string{configFile: "{}", "vocab.txt": "a", weightsFile: pointer} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = wantError(t, dir, "model.safetensors is a Git LFS pointer")
}

func TestPassingFailuresAreTriedAgain(t *testing.T) {
	refusals := []func(http.ResponseWriter){func(http.ResponseWriter) { panic(http.ErrAbortHandler) }}
	for _, status := range []int{408, 500, 502, 504} {
		refusals = append(refusals, func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
		})
	}
	for _, refuse := range refusals {
		h := newHub(t)
		h.with(func() { h.busy, h.refuse = 1, refuse })
		mustFetch(t)
	}
}

func TestTheRateLimitHeaderSaysHowLongToWait(t *testing.T) {
	response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{}}
	response.Header.Set("RateLimit", `"resolvers";r=0;t=55`)
	if busy, _ := errors.AsType[busyError](statusError(response)); busy.wait != 56*time.Second {
		t.Errorf("it would wait %v", busy.wait)
	}
}

func TestTransformersOfflineForbidsDownloads(t *testing.T) {
	newHub(t)
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("TRANSFORMERS_OFFLINE", "1")
	_ = wantError(t, modelName, "TRANSFORMERS_OFFLINE is set")
}
