package experiment

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/training"
)

// arm is one combination of the compared values.
type arm struct {
	settings.Arm
	experiment *Experiment
	written    written
	pipeline   pipeline
	// plugins has the SHA-256 of the plugin behind each objective that has one.
	plugins map[string]string

	// bases has the commit of each base that came from the hub, once the arm's data has been read.
	bases map[string]string
}

// pipeline is an arm's settings, and what its kind does with them before training. As JSON it is those settings,
// with their defaults filled in.
type pipeline interface {
	common() *commonSettings
	seed() uint64
	// labels is the share of the labels that training uses.
	labels() float64
	// inputs lists the files, folders and globs that it reads.
	inputs() []string
	// read reads the data. It comes before check and before training.
	read(ctx context.Context) error
	// check finds whatever in the data would stop training.
	check(ctx context.Context) (*armInspection, error)
	// impersonal returns the settings without any path, or any value that could identify a student.
	impersonal() pipeline
}

// commonSettings holds the keys that every kind has. Title and Checkpoint change nothing that is learned, so they are
// not in a run's record, and a resumed run may change them.
type commonSettings struct {
	Kind  string     `yaml:"kind" json:"kind"`
	Title string     `yaml:"title" json:"-"`
	Data  input.Data `yaml:"data" json:"data"`
	// Repeats is the number of times that the arm is trained on the same splits. Zero is once.
	Repeats    int                 `yaml:"repeats" json:"repeats,omitempty"`
	Checkpoint training.Checkpoint `yaml:"checkpoint" json:"-"`
}

func (c *commonSettings) common() *commonSettings { return c }

// mostRepeats is far more than anyone has time for.
const mostRepeats = 1000

func newArm(e *Experiment, described settings.Arm) (*arm, error) {
	written, err := readWritten(described.Doc)
	if err != nil {
		return nil, err
	}
	return &arm{
		Arm:        described,
		experiment: e,
		written:    written,
		plugins:    map[string]string{},
		bases:      map[string]string{},
	}, nil
}

// checkCommon checks what every kind has.
func (a *arm) checkCommon() error {
	c := a.pipeline.common()
	if key := a.written.zeroKey; key != "" {
		return a.errorf(key, "it can't be 0; leave it out for the default, or write pretrain: [] for no pre-training")
	}
	if err := c.Data.Check(); err != nil {
		return a.Doc.Locate(err)
	}
	if c.Repeats < 0 || c.Repeats > mostRepeats {
		return a.errorf("repeats", "%d is not from 1 to %d", c.Repeats, mostRepeats)
	}
	if c.Checkpoint.Every < 0 || c.Checkpoint.Interval < 0 {
		return a.errorf("checkpoint", "every and interval must be positive")
	}
	return nil
}

// errorf returns an error that names a setting, and where it was written.
func (a *arm) errorf(key, format string, args ...any) error {
	return a.Doc.Locate(settings.Errorf(key, format, args...))
}

// unusedKeys words a warning for each key that the arm's kind has no use for.
func (a *arm) unusedKeys(keys []string) []string {
	var warnings []string
	for _, key := range keys {
		warning := fmt.Sprintf("%s: %s is not used by kind %s; remove it", a.Doc.Where(key), key, a.experiment.kind)
		warnings = append(warnings, warning)
	}
	return warnings
}

func (a *arm) repeats() int { return max(1, a.pipeline.common().Repeats) }

// data returns the data section with its paths resolved.
func (a *arm) data() input.Data { return a.pipeline.common().Data.Resolve(a.experiment.dir) }

// paths resolves paths of the experiment, as those of its data are. An empty one stays empty.
func (a *arm) paths(paths ...string) []string {
	return input.Data{Train: paths}.Resolve(a.experiment.dir).Train
}

func (a *arm) path(path string) string { return a.paths(path)[0] }

// hashes returns the SHA-256 of each file that one of the arm's inputs names.
func (a *arm) hashes(path string) (map[string]string, error) {
	return a.experiment.shared.hashes.get(path, func() (map[string]string, error) { return input.Hashes(path) })
}

// pretrainedDir is where the arm's encoders go in a run's folder.
func (a *arm) pretrainedDir() string {
	if len(a.experiment.arms) == 1 {
		return pretrainedDir
	}
	return filepath.Join(pretrainedDir, folder.SafeName(a.Name))
}

// locateBase returns an encoder as a folder beside the experiment if it is one, or is written as one.
func (a *arm) locateBase(name string) (base string, isFolder bool) {
	path := a.path(name)
	info, err := os.Stat(path)
	if (err == nil && info.IsDir()) || strings.HasPrefix(name, ".") {
		return path, true
	}
	return name, false
}
