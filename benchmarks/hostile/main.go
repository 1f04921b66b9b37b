// Command hostile sends a server 256 of each kind of costly request at once, and meanwhile scores one short answer
// repeatedly. It prints the most memory that the server took beyond its models, and the short answer's longest wait.
// It needs Linux.
//
//	go run ./benchmarks/hostile bin/edscore ANSWERS_MODEL ITEM LOG_MODEL [KIND...]
package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	clients = 255 // and the short answer's
	length  = 8 * time.Second
)

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: hostile EDSCORE ANSWERS_MODEL ITEM LOG_MODEL [KIND...]")
	}
	item := os.Args[3]
	all := costly(item)
	if os.Args[1] == "-flood" {
		flood(os.Args[2], all[os.Args[4]]())
		return
	}
	names := os.Args[5:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(all))
	}
	for _, name := range names {
		if err := measure(name, item); err != nil {
			log.Fatal(err)
		}
	}
}

// measure starts a server of its own, so that the peak is this kind's.
func measure(name, item string) error {
	dir, err := os.MkdirTemp("", "hostile-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server := exec.Command(os.Args[1], "serve", "--addr", "127.0.0.1:0", "--marks", filepath.Join(dir, "marks.db"),
		"--model", "answers="+os.Args[2], "--model", "logs="+os.Args[4])
	server.Env = append(os.Environ(), "TMPDIR="+dir)
	out, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the server didn't start: %w", err)
	}
	address = strings.TrimSpace(address)
	short := jsonRequest("/v1/score", answers(item, 1, "water vapor condenses", ""))
	short.send(context.Background(), address, 0)
	idle := megabytes(server.Process.Pid, "VmRSS")

	// The costly clients give way to the server, as if they were on another machine.
	flood := exec.Command("nice", os.Args[0], "-flood", address, item, name)
	statuses, err := flood.StdoutPipe()
	if err != nil {
		return err
	}
	if err := flood.Start(); err != nil {
		return err
	}
	lines := bufio.NewScanner(statuses)
	lines.Scan() // They have begun.
	shortStatuses := map[int]int{}
	var longest time.Duration
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		began := time.Now()
		shortStatuses[short.send(context.Background(), address, 0)]++
		longest = max(longest, time.Since(began))
	}
	lines.Scan()
	fmt.Printf("%-14s %4d MB %5d ms  short %v  costly %s\n",
		name, megabytes(server.Process.Pid, "VmHWM")-idle, longest.Milliseconds(), shortStatuses, lines.Text())
	return flood.Wait()
}

// flood prints a line as it begins, and at the end how often it got each status.
func flood(address string, costly request) {
	fmt.Println()
	ctx, cancel := context.WithTimeout(context.Background(), length)
	defer cancel()
	var mu sync.Mutex
	var sending sync.WaitGroup
	statuses := map[int]int{}
	for client := range clients {
		sending.Go(func() {
			for ctx.Err() == nil {
				status := costly.send(ctx, address, client)
				mu.Lock()
				statuses[status]++
				mu.Unlock()
				if status != http.StatusOK {
					time.Sleep(time.Second) // as Retry-After asks
				}
			}
		})
	}
	sending.Wait()
	fmt.Println(statuses)
}

// send returns the status, or zero if there was no reply.
func (r request) send(ctx context.Context, address string, client int) int {
	if r.before != nil {
		r.before.send(ctx, address, client)
	}
	path := strings.ReplaceAll(r.path, "CLIENT", fmt.Sprint(client))
	sent, err := http.NewRequestWithContext(ctx, r.method, address+path, bytes.NewReader(r.body))
	if err != nil {
		return 0
	}
	sent.Header.Set("Content-Type", r.contentType)
	reply, err := http.DefaultClient.Do(sent)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	_, _ = io.Copy(io.Discard, reply.Body)
	return reply.StatusCode
}

func megabytes(pid int, field string) (kilobytes int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1000
}
