//go:build unix

package input

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestALargeLogIsReadOnceWhileItIsUnchanged(t *testing.T) {
	cache := t.TempDir()
	dir := t.TempDir()
	t.Setenv("EDSCORE_CACHE", cache)
	var limit syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	put := func(i int, response string) string {
		path := filepath.Join(dir, fmt.Sprintf("u%04d.csv", i))
		must(0, os.WriteFile(path, []byte("question_id,user_answer\nq1,"+response+"\n"), 0o600))
		must(0, os.Chtimes(path, early, early)) // so a change shows in neither its size nor its time
		return path
	}
	key := write(t, "questions.csv", "question_id,correct_answer\nq1,b\n")
	d := Data{Format: "ednet", Log: []string{dir}, Exercises: key}
	// read returns the first response, the number of students, and when the store was written.
	read := func() (string, int, time.Time) {
		got, s, err := histories(d)
		equal(t, len(must(got, err)), s.Used)
		stores := must(filepath.Glob(filepath.Join(cache, "*", "log.columns")))
		if len(stores) == 0 {
			return got[0].Interactions[0].Response, len(got), time.Time{}
		}
		equal(t, 1, len(stores))
		return got[0].Interactions[0].Response, len(got), must(os.Stat(stores[0])).ModTime()
	}
	put(0, "a")
	_, _, written := read()
	equal(t, time.Time{}, written)

	old := filepath.Join(cache, "input-0123456789abcdef01234567")
	foreign := filepath.Join(cache, "mine")
	for _, path := range []string{old, foreign} {
		must(0, os.Mkdir(path, 0o700))
		must(0, os.Chtimes(path, early, early))
	}
	for i := range smallFiles {
		put(i+1, "b")
	}
	_, _, written = read()
	_, _, again := read()
	equal(t, false, written.IsZero())
	equal(t, written, again)
	_, err := os.Stat(old)
	equal(t, true, os.IsNotExist(err))
	must(os.Stat(foreign))

	hashes := must(Hashes(dir))
	path := put(0, "c")
	response, _, _ := read()
	equal(t, "c", response)
	equal(t, 1, len(hashes))
	equal(t, false, hashes[dir] == must(Hashes(dir))[dir])
	must(0, os.Remove(path))
	_, students, _ := read()
	equal(t, smallFiles, students)
}
