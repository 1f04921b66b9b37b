package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/version"
)

const (
	recordFile = "run.json"
	lockFile   = ".lock"
)

// record is run.json.
type record struct {
	identity
	Seed     any               `json:"seed"`
	Versions map[string]string `json:"versions"`
	Device   string            `json:"device"`
	Threads  int               `json:"threads"`
	// Best and Ranks are set once the run has finished.
	Best  string `json:"best,omitempty"`
	Ranks []rank `json:"ranks,omitempty"`
}

// identity is what must stay the same for a run to be resumed.
type identity struct {
	// Settings has each arm's, resolved.
	Settings map[string]map[string]any `json:"settings"`
	// Inputs has each file's SHA-256, and Plugins that of the program behind each objective that has one.
	Inputs  map[string]string `json:"inputs"`
	Plugins map[string]string `json:"plugins"`
	// Bases has the commit of each base that came from the hub.
	Bases     map[string]string `json:"bases,omitempty"`
	Precision string            `json:"precision"`
}

type rank struct {
	Rank   int   `json:"rank"`
	Tokens int64 `json:"tokens"`
}

func (e *Experiment) newRecord(here site, precision string) (*record, error) {
	r := &record{
		identity: identity{
			Precision: precision,
			Settings:  map[string]map[string]any{},
			Inputs:    map[string]string{},
			Plugins:   map[string]string{},
			Bases:     map[string]string{},
		},
		Versions: map[string]string{"edscore": version.String(), "libtorch": devices.Libtorch(), "go": runtime.Version()},
		Device:   here.device, Threads: here.threads,
	}
	for _, a := range e.arms {
		var resolved []map[string]any
		if err := decodeExactly([]byte(jsonKey(a.pipeline)), &resolved); err != nil {
			return nil, err
		}
		r.Settings[a.Name] = resolved[0]
		maps.Copy(r.Plugins, a.plugins)
		maps.Copy(r.Bases, a.bases)
		for _, path := range a.inputs() {
			sums, err := a.hashes(path)
			if err != nil {
				return nil, err
			}
			for name, sum := range sums {
				r.Inputs[relative(a.dir(), name)] = sum
			}
		}
	}
	r.Seed = r.Settings[e.arms[0].Name]["seed"]
	return r, nil
}

func (a *arm) hashes(path string) (map[string]string, error) {
	return once(a, jsonKey("hashes", path), func() (map[string]string, error) { return input.Hashes(path) })
}

// decodeExactly keeps numbers as they are written: a seed may not fit in a float.
func decodeExactly(data []byte, v any) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode(v)
}

// relative names a file from the experiment's folder, so that the run can be resumed from any working directory.
func relative(dir, path string) string {
	dir, dirErr := filepath.Abs(dir)
	absolute, pathErr := filepath.Abs(path)
	name, err := filepath.Rel(dir, absolute)
	if errors.Join(dirErr, pathErr, err) != nil {
		return path
	}
	return name
}

// recordedPrecision returns the precision of the run in a folder. It is empty if
// there is none, or if its record can't be read, which claim then reports.
func recordedPrecision(out string) string {
	var earlier identity
	data, err := os.ReadFile(filepath.Join(out, recordFile))
	if err != nil || decodeExactly(data, &earlier) != nil {
		return ""
	}
	return earlier.Precision
}

// claim takes the folder out for a run: a new or empty one, or one that holds the same run and isn't busy.
func claim(out string, r *record) (release func(), err error) {
	if _, err := isSameRun(out, r); err != nil { // before even the lock is written
		return nil, err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(out, lockFile))
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("another run is using %s; wait for it, or choose another --out", out)
	}
	same, err := isSameRun(out, r)
	if err == nil && !same {
		err = writeJSON(filepath.Join(out, recordFile), r)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() { _ = lock.Close() }, nil
}

// isSameRun is false for a folder that holds nothing yet, and an error for one that holds anything else.
func isSameRun(out string, r *record) (bool, error) {
	data, err := os.ReadFile(filepath.Join(out, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		entries, err := os.ReadDir(out)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile && e.Name() != partial(recordFile) }); i >= 0 {
			return false, fmt.Errorf("%s holds other files, such as %s; choose a new or empty folder for --out", out, entries[i].Name())
		}
		return false, err
	} else if err != nil {
		return false, err
	}
	var earlier identity
	if err := decodeExactly(data, &earlier); err != nil || earlier.Settings == nil {
		return false, fmt.Errorf("%s holds a %s that is damaged or not edscore's; choose a new or empty folder for --out", out, recordFile)
	}
	if earlier.Bases == nil { // the first release recorded none
		earlier.Bases = r.Bases
	}
	if diff := settings.Diff(earlier, r.identity); len(diff) > 0 {
		const shown = 12
		if len(diff) > shown {
			diff = append(diff[:shown], fmt.Sprintf("and %d more", len(diff)-shown))
		}
		return false, fmt.Errorf("%s holds a run with other settings or data; choose another --out, or undo these:\n  %s", out, strings.Join(diff, "\n  "))
	}
	return true, nil
}
