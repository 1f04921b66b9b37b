package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/version"
)

// record is run.json.
type record struct {
	identity
	// Seed is the first arm's.
	Seed     uint64   `json:"seed"`
	Versions versions `json:"versions"`
	Device   string   `json:"device"`
	Threads  int      `json:"threads"`
	// Best and Ranks are set once the run has finished.
	Best  string `json:"best,omitempty"`
	Ranks []rank `json:"ranks,omitempty"`
	// Failed is set if it ended in an error instead. An interruption is no failure.
	Failed bool `json:"failed,omitempty"`

	// arms has each arm's part of the identity.
	arms []armIdentity
}

type versions struct {
	Edscore  string `json:"edscore"`
	Go       string `json:"go"`
	Libtorch string `json:"libtorch,omitempty"`
}

func (v versions) String() string {
	if v.Libtorch == "" {
		return "edscore " + v.Edscore
	}
	return fmt.Sprintf("edscore %s and libtorch %s", v.Edscore, v.Libtorch)
}

type rank struct {
	Rank   int   `json:"rank"`
	Tokens int64 `json:"tokens"`
}

// identity is what decides a run's results. A later run in the same folder may add to it, but not change it.
type identity struct {
	// Settings has each arm's, by its name.
	Settings map[string]armSettings `json:"settings"`
	// Inputs has each file's SHA-256, and Plugins that of the program behind each objective that has one.
	Inputs  map[string]string `json:"inputs"`
	Plugins map[string]string `json:"plugins"`
	// Bases has the commit of each base that came from the hub.
	Bases     map[string]string `json:"bases,omitempty"`
	Precision string            `json:"precision"`
}

// armSettings is an arm's settings with their defaults filled in, by their keys at the top level.
type armSettings map[string]json.RawMessage

// armIdentity is one arm's part of an [identity].
type armIdentity struct {
	name                   string
	settings               armSettings
	inputs, plugins, bases map[string]string
}

func identityOf(arms []armIdentity, precision string) identity {
	id := identity{
		Settings:  map[string]armSettings{},
		Inputs:    map[string]string{},
		Plugins:   map[string]string{},
		Bases:     map[string]string{},
		Precision: precision,
	}
	for _, a := range arms {
		id.Settings[a.name] = a.settings
		maps.Copy(id.Inputs, a.inputs)
		maps.Copy(id.Plugins, a.plugins)
		maps.Copy(id.Bases, a.bases)
	}
	return id
}

// newRecord describes a run that is about to start. The experiment has been inspected.
func (e *Experiment) newRecord(here site, precision string) (*record, error) {
	r := &record{
		Seed:     e.arms[0].pipeline.seed(),
		Versions: versions{Edscore: version.String(), Go: runtime.Version(), Libtorch: devices.Libtorch()},
		Device:   here.device,
		Threads:  here.threads,
	}
	for _, a := range e.arms {
		id, err := a.identity()
		if err != nil {
			return nil, err
		}
		r.arms = append(r.arms, id)
	}
	r.identity = identityOf(r.arms, precision)
	return r, nil
}

func (a *arm) identity() (armIdentity, error) {
	id := armIdentity{name: a.Name, inputs: map[string]string{}, plugins: a.plugins, bases: a.bases}
	encoded, err := json.Marshal(a.pipeline)
	if err != nil {
		return id, err
	}
	if err := json.Unmarshal(encoded, &id.settings); err != nil {
		return id, err
	}
	for _, path := range a.pipeline.inputs() {
		hashes, err := a.hashes(path)
		if err != nil {
			return id, err
		}
		for file, hash := range hashes {
			id.inputs[relative(a.experiment.dir, file)] = hash
		}
	}
	return id, nil
}

// relative names a file from the experiment's folder, so that the run can be resumed from any working directory,
// and on any system.
func relative(dir, path string) string {
	absoluteDir, dirErr := filepath.Abs(dir)
	absolutePath, pathErr := filepath.Abs(path)
	name, err := filepath.Rel(absoluteDir, absolutePath)
	if errors.Join(dirErr, pathErr, err) != nil {
		return path
	}
	return filepath.ToSlash(name)
}
