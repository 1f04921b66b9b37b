// Command load measures edscore serve beside edscore score, on Linux. make bench-serving runs it.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// usualClients is the number of clients, of which each sends one answer and waits for its score.
const usualClients = 64

var (
	edscore  = flag.String("edscore", "edscore", "the `command`")
	model    = flag.String("model", "", "the `folder` of a model of answers")
	file     = flag.String("answers", "", "a CSV `file` with the columns item and text")
	only     = flag.String("only", "rate,overload,reload,memory", "the `parts` to run")
	rounds   = flag.Int("rounds", 5, "how often score and serve take turns, for the rate")
	requests = flag.Int("requests", 100_000, "the number of requests over which memory is watched")
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	answers := readAnswers()
	s := startServer()
	parts := map[string]func(*server, []answer){
		"rate":     measureRate,
		"overload": measureOverload,
		"reload":   measureReload,
		"memory":   measureMemory,
	}
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil {
			log.Printf("there is no part %q", name)
			continue
		}
		loadAverages := bytes.Fields(must(os.ReadFile("/proc/loadavg")))
		fmt.Printf("== %s, at a load average of %s\n", name, loadAverages[0])
		parts[name](s, answers)
	}
	s.stop()
	if s.faults > 0 {
		log.Fatalf("%d requests were lost, or got another score than the command's", s.faults)
	}
}

// readAnswers returns the file's answers, each with the command's score.
func readAnswers() (answers []answer) {
	content := must(os.ReadFile(*file))
	rows := must(csv.NewReader(bytes.NewReader(content)).ReadAll())
	item := slices.Index(rows[0], "item")
	text := slices.Index(rows[0], "text")
	if item < 0 || text < 0 {
		log.Fatalf("%s needs the columns item and text", *file)
	}
	scores, _ := runScore(*file, "")
	for i, line := range slices.Collect(bytes.Lines(scores)) {
		answers = append(answers, newAnswer(rows[i+1][item], rows[i+1][text], line))
	}
	return answers
}

// A cost is the time that some work took, by the clock and on the processors.
type cost struct{ wall, cpu float64 }

func (c cost) plus(other cost) cost  { return cost{wall: c.wall + other.wall, cpu: c.cpu + other.cpu} }
func (c cost) minus(other cost) cost { return cost{wall: c.wall - other.wall, cpu: c.cpu - other.cpu} }

func runScore(path, stdin string) ([]byte, cost) {
	cmd := exec.Command(*edscore, "score", "--model", *model, "--format", "jsonl", path)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = os.Stderr
	began := time.Now()
	scores := must(cmd.Output())
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return scores, cost{wall: time.Since(began).Seconds(), cpu: cpu.Seconds()}
}

// measureRate leaves the opening of the model out of the command's time.
func measureRate(s *server, answers []answer) {
	var allBulk, allServed cost
	for range *rounds {
		_, opening := runScore("-", "item,text\n")
		_, whole := runScore(*file, "")
		bulk := whole.minus(opening)
		served := s.load(answers, usualClients, len(answers))
		fmt.Printf("%s\n  %v\n", compareRates(len(answers), bulk, served.cost), served)
		allBulk = allBulk.plus(bulk)
		allServed = allServed.plus(served.cost)
	}
	fmt.Println("in all,", compareRates(*rounds*len(answers), allBulk, allServed))
}

func compareRates(answers int, bulk, served cost) string {
	n := float64(answers)
	return fmt.Sprintf("score: %.0f answers/s, %.0f per CPU second; serve: %.0f (%.0f%%), %.0f (%.0f%%)",
		n/bulk.wall, n/bulk.cpu, n/served.wall, 100*bulk.wall/served.wall, n/served.cpu, 100*bulk.cpu/served.cpu)
}

func measureOverload(s *server, answers []answer) {
	fmt.Println("before:", s.load(answers, usualClients, len(answers)))
	fmt.Println("ten times the clients:", s.load(answers, 10*usualClients, max(len(answers), 30*usualClients)))
	fmt.Println("straight afterwards:", s.load(answers, usualClients, len(answers)))
}

func measureReload(s *server, answers []answer) {
	done := make(chan outcome)
	go func() { done <- s.load(answers, usualClients, len(answers)) }()
	ticks := time.Tick(2 * time.Second)
	for {
		select {
		case <-ticks:
			check(s.cmd.Process.Signal(syscall.SIGHUP))
		case o := <-done:
			fmt.Printf("%.0f reloads: %v\n", s.metric(`edscore_reloads_total{model="m",outcome="loaded"}`), o)
			return
		}
	}
}

func measureMemory(s *server, answers []answer) {
	const steps = 10
	perStep := *requests / steps
	for step := 1; step <= steps; step++ {
		o := s.load(answers, usualClients, perStep)
		fmt.Printf("%.1f MB resident and %.0f goroutines after %d requests; %v\n",
			s.metric("process_resident_memory_bytes")/1e6, s.metric("go_goroutines"), step*perStep, o)
	}
}
