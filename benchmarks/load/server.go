package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// An answer is a request, and the score that it should get.
type answer struct {
	body []byte
	want score
}

type score struct {
	Prediction string
	Confidence float64
	Review     bool
	Note       string
}

func newAnswer(item, text string, scoreJSON []byte) (a answer) {
	a.body = must(json.Marshal(map[string]any{"answers": []map[string]string{{"item": item, "text": text}}}))
	check(json.Unmarshal(scoreJSON, &a.want))
	return a
}

// A server is a process of edscore serve.
type server struct {
	cmd *exec.Cmd
	url string
	// faults counts the requests that were lost or wrongly answered.
	faults int
}

func startServer() *server {
	cmd := exec.Command(*edscore, "serve", "--model", "m="+*model, "--addr", "127.0.0.1:0")
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	return &server{cmd: cmd, url: strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n')))}
}

func (s *server) stop() {
	check(s.cmd.Process.Signal(syscall.SIGTERM))
	check(s.cmd.Wait())
}

// metric returns 0 for one that the server doesn't have yet.
func (s *server) metric(name string) float64 {
	reply := must(http.Get(s.url + "/metrics"))
	defer reply.Body.Close()
	for line := range strings.Lines(string(must(io.ReadAll(reply.Body)))) {
		if value, ok := strings.CutPrefix(line, name+" "); ok {
			return must(strconv.ParseFloat(strings.TrimSpace(value), 64))
		}
	}
	return 0
}

// An outcome has the time taken by each request that was scored, and by each that was refused with 429.
type outcome struct {
	cost
	scored, refused []time.Duration
	faults          int
}

func (o outcome) String() string {
	return fmt.Sprintf("%.0f answers/s, %.0f per CPU second; scored %s; refused %s; lost or wrong %d",
		float64(len(o.scored))/o.wall, float64(len(o.scored))/o.cpu,
		describe(o.scored), describe(o.refused), o.faults)
}

func describe(times []time.Duration) string {
	if len(times) == 0 {
		return "0"
	}
	slices.Sort(times)
	percentile := func(p int) int64 { return times[len(times)*p/100].Milliseconds() }
	return fmt.Sprintf("%d (median %d ms, 99%% within %d ms)", len(times), percentile(50), percentile(99))
}

// load has some clients send n answers. A client that is refused tries again after a second, as it is told to.
func (s *server) load(answers []answer, clients, n int) (o outcome) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()
	unsent := make(chan answer, n)
	for i := range n {
		unsent <- answers[i%len(answers)]
	}
	close(unsent)
	var (
		mu      sync.Mutex
		running sync.WaitGroup
	)
	cpuBefore := s.metric("process_cpu_seconds_total")
	began := time.Now()
	// send returns the reply's status.
	send := func(a answer) int {
		sent := time.Now()
		status, scores := s.post(client, a.body)
		took := time.Since(sent)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case status == http.StatusTooManyRequests:
			o.refused = append(o.refused, took)
		case slices.Equal(scores, []score{a.want}):
			o.scored = append(o.scored, took)
		default:
			o.faults++
		}
		return status
	}
	for range clients {
		running.Go(func() {
			for a := range unsent {
				status := send(a)
				for status == http.StatusTooManyRequests {
					time.Sleep(time.Second)
					status = send(a)
				}
			}
		})
	}
	running.Wait()
	o.wall = time.Since(began).Seconds()
	o.cpu = s.metric("process_cpu_seconds_total") - cpuBefore
	s.faults += o.faults
	return o
}

// post returns the status 0 if there is no whole reply.
func (s *server) post(client *http.Client, body []byte) (status int, scores []score) {
	response, err := client.Post(s.url+"/v1/score", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	var reply struct{ Scores []score }
	if content, err := io.ReadAll(response.Body); err != nil || json.Unmarshal(content, &reply) != nil {
		return 0, nil
	}
	return response.StatusCode, reply.Scores
}
