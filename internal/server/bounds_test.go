package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatARequestWouldGrowToIsCounted(t *testing.T) {
	s := start(t)
	many := func(text string, n int) string { return strings.Repeat(text+",", n-1) + text }
	candidate := `{"exercise": "` + strings.Repeat("x", 1<<20) + `"}`
	for want, request := range map[string][2]string{
		"objects and items of JSON": {"/v1/score", `{"answers": [` + many("{}", 600_000) + "]}"},
		"4000 references":           {"/v1/score", `{"answers": [{"text": "a", "references": [` + many(`"r"`, 10_000) + "]}]}"},
		"histories with so many candidates": {
			"/v1/next", `{"choose": 1, "candidates": [` + candidate + `], "histories": [` + many(`{"interactions": []}`, 200) + "]}",
		},
	} {
		contains(t, send(t, s, post(request[0], request[1]), 413).Body.String(), want)
	}
}

func TestRequestsShareTheMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		s := start(t, g.install, func(c *Config) { c.Limits.Memory = 8 << 20 })
		long := func(bytes int) string {
			return `{"answers": [{"item": "glass", "text": "` + strings.Repeat("a ", bytes/2) + `"}]}`
		}
		contains(t, send(t, s, post("/v1/score", long(200_000)), 413).Body.String(), "bytes of memory")
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		must(fmt.Fprint(packer, "text\n", strings.Repeat(strings.Repeat("a", 9000)+"\n", 1000)))
		check(packer.Close())
		contains(
			t,
			send(t, s, postForm("/v1/score/file", "file@a.csv.gz", packed.String()), 413).Body.String(),
			"of memory",
		)
		done := make(chan struct{})
		go func() {
			defer close(done)
			send(t, s, post("/v1/score", long(100_000)), 200)
		}()
		synctest.Wait()
		contains(t, send(t, s, post("/v1/score", long(100_000)), 429).Body.String(), "all the server's memory")
		close(g.open)
		<-done
		send(t, s, post("/v1/score", long(100_000)), 200)
	})
}

func TestStalledUploadsBlockNoOtherAndAreGoneAfterTheDrain(t *testing.T) {
	uploads := t.TempDir()
	t.Setenv("TMPDIR", uploads)
	s := start(t)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener, 10*time.Millisecond) }()
	const begun = "POST /v1/score/file HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n" +
		"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
	for range s.config.Limits.Files {
		client := must(net.Dial("tcp", listener.Addr().String()))
		defer client.Close()
		must(fmt.Fprint(client, begun))
	}
	for len(must(os.ReadDir(uploads))) < s.config.Limits.Files {
		time.Sleep(time.Millisecond)
	}
	send(t, s, postForm("/v1/score/file", "file@a.csv", "item,text\nglass,cold air\n"), 200)
	stop()
	if err := <-served; !errors.Is(err, ErrCutOff) || len(must(os.ReadDir(uploads))) > 0 {
		t.Errorf("got %v, and left %v", err, must(os.ReadDir(uploads)))
	}
}
