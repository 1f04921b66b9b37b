package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/edscore-go/edscore/internal/data/table"
)

// claim takes the folder out for a run. It must be new or empty, or hold a run that failed or that this one continues.
// No other process may be working on it.
//
// An earlier run's record stays until this run has finished. So if the arms that were added fail, the experiment can
// go back to what it was.
func claim(out string, r *record) (release func(), err error) {
	if _, err := checkFolder(out, r); err != nil { // before even the lock is written
		return nil, err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(out, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another run is using %s; wait for it, or choose another --out", out)
	}
	begun, err := checkFolder(out, r) // another run may have come and gone
	if err == nil && !begun {
		err = writeJSON(filepath.Join(out, recordFile), r)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() { _ = lock.Close() }, nil
}

// checkFolder reports whether a folder holds a run that r continues. It is an error if it holds anything else, but
// for a run that failed. That has no results to lose, and mending it may take any change.
func checkFolder(out string, r *record) (begun bool, err error) {
	earlier, err := readRecord(out)
	if errors.Is(err, fs.ErrNotExist) {
		return false, checkEmpty(out)
	}
	if err != nil {
		return false, err
	}
	if earlier.Failed {
		return false, nil
	}
	changes := r.changesFrom(earlier.identity)
	if len(changes) == 0 {
		return true, nil
	}
	const shown = 12
	if len(changes) > shown {
		changes = append(changes[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return false, fmt.Errorf("%s holds a run with other settings or data, and a run can only gain arms and repeats; "+
		"choose another --out, or undo these:\n  %s", out, strings.Join(changes, "\n  "))
}

// checkEmpty allows a folder that doesn't exist, and what a run writes before its record.
func checkEmpty(out string) error {
	entries, err := os.ReadDir(out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && !strings.HasPrefix(name, "."+recordFile) {
			return fmt.Errorf("%s holds other files, such as %s; choose a new or empty folder for --out", out, name)
		}
	}
	return err
}

func readRecord(out string) (record, error) {
	data, err := os.ReadFile(filepath.Join(out, recordFile))
	if err != nil {
		return record{}, err
	}
	var r record
	err = json.Unmarshal(data, &r)
	if err != nil || r.Settings == nil {
		const advice = "choose a new or empty folder for --out"
		return record{}, fmt.Errorf("%s holds a %s that is damaged or not edscore's; %s", out, recordFile, advice)
	}
	return r, nil
}

// recordFailure notes that training ended in an error, unless the folder holds the results of an earlier run.
func recordFailure(out string) error {
	r, err := readRecord(out)
	if err != nil || r.Best != "" {
		return err
	}
	r.Failed = true
	return writeJSON(filepath.Join(out, recordFile), r)
}

// recordedPrecision returns the precision of the run in a folder. It is empty if there is none, or if its record
// can't be read, which claim then reports.
func recordedPrecision(out string) string {
	earlier, _ := readRecord(out)
	return earlier.Precision
}

// checkInputsAreSafe refuses a folder in which the run would write over something that it reads.
func (e *Experiment) checkInputsAreSafe(out string) error {
	var inputs []string
	for _, a := range e.arms {
		inputs = append(inputs, a.pipeline.inputs()...)
	}
	for _, name := range overwritten {
		if err := table.CheckNotRead(filepath.Join(out, name), inputs); err != nil {
			return fmt.Errorf("%w; choose another --out", err)
		}
	}
	return nil
}
