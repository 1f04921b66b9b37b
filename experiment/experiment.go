package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/training"
)

// Experiment is a checked experiment file. It is for one goroutine at a time.
type Experiment struct {
	path     string
	kind     string
	arms     []*arm
	registry *registry.Registry
	// read holds the data that arms share, by its settings.
	read   map[string]any
	logger *slog.Logger
}

// Options changes how a file is understood.
type Options struct {
	// Set holds key=value overrides. A value is YAML, and a key may index a list: "pretrain.0.steps=50".
	Set []string
	// Registry has the objectives that the file may name. Nil means the built-ins.
	Registry *registry.Registry
	// Logger gets the progress of long reads and downloads.
	Logger *slog.Logger
}

// kinds has a decoder for each kind of experiment.
var kinds = map[string]func(*arm) (pipeline, error){
	"dpa":       decodeLogs,
	"sciedbert": decodeAnswers,
}

// pipeline is what differs between the kinds, for one arm. As JSON it is the arm's resolved settings.
type pipeline interface {
	// shared returns the settings that every kind has.
	shared() *common
	// inputs lists the files, folders and globs that it reads.
	inputs() []string
	// check reads the data, and finds whatever would stop training.
	check(ctx context.Context) (*inspection, error)
	// train trains one repeat, of which the first is 0.
	train(ctx context.Context, o training.Options, repeat int) (*outcome, error)
	// pool joins the details of an arm's repeats, so that a figure made from it is their mean.
	pool(repeats []*outcome) any
	// present compares all the arms, of which this pipeline's is the one to ship.
	present(all []*outcome, best *outcome) presentation
}

// common holds the keys that every kind of file has.
type common struct {
	Kind string     `yaml:"kind" json:"kind"`
	Data input.Data `yaml:"data" json:"data"`
	// Repeats is the number of times that each arm is trained on the same splits. Zero is once.
	Repeats int `yaml:"repeats" json:"repeats,omitempty"`
	// Checkpoint changes nothing that is learned, so a resumed run may change it.
	Checkpoint training.Checkpoint `yaml:"checkpoint" json:"-"`
}

func (c *common) shared() *common { return c }

func (c *common) repeats() int { return max(1, c.Repeats) }

// mostRepeats is far more than anyone has time for.
const mostRepeats = 1000

// arm is one combination of the compared values.
type arm struct {
	settings.Arm
	pipeline
	experiment *Experiment
	// plugins has the SHA-256 of the plugin behind each objective that has one.
	plugins map[string]string
	// bases has the commit of each base that came from the hub, once the arm has been checked.
	bases map[string]string
}

// Load reads an experiment file and checks every arm's settings. It reads no data yet.
func Load(path string, o Options) (*Experiment, error) {
	doc, err := settings.Load(path, o.Set)
	if err != nil {
		return nil, err
	}
	arms, err := doc.Arms()
	if err != nil {
		return nil, err
	}
	e := &Experiment{path: path, registry: cmp.Or(o.Registry, registry.New()), read: map[string]any{}}
	e.logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	for _, each := range arms {
		a := &arm{Arm: each, experiment: e, plugins: map[string]string{}, bases: map[string]string{}}
		var keys map[string]any
		if err := a.Doc.Decode(&keys); err != nil {
			return nil, err
		}
		kind, _ := keys["kind"].(string)
		if kinds[kind] == nil {
			return nil, a.blame(fmt.Errorf("kind: it must be %s", strings.Join(slices.Sorted(maps.Keys(kinds)), " or ")))
		}
		if e.kind = cmp.Or(e.kind, kind); kind != e.kind {
			return nil, a.blame(fmt.Errorf("kind: arms can't differ in kind"))
		}
		if a.pipeline, err = kinds[kind](a); err != nil {
			return nil, err
		}
		if key := writtenZero(keys); key != "" {
			return nil, a.blame(fmt.Errorf("%s: it can't be 0; leave it out for the default, or write pretrain: [] for no pre-training", key))
		}
		if err := a.shared().Data.Check(); err != nil {
			return nil, a.blame(err)
		}
		if n := a.shared().Repeats; n < 0 || n > mostRepeats {
			return nil, a.blame(fmt.Errorf("repeats: %d is not from 1 to %d", n, mostRepeats))
		}
		if c := a.shared().Checkpoint; c.Every < 0 || c.Interval < 0 {
			return nil, a.blame(fmt.Errorf("checkpoint: every and interval must be positive"))
		}
		e.arms = append(e.arms, a)
	}
	return e, nil
}

// writtenZero returns the dotted key of a setting that is 0, which the SDK would take to mean its default.
func writtenZero(value any) string {
	children, _ := value.(map[string]any)
	if list, ok := value.([]any); ok {
		children = map[string]any{}
		for i, item := range list {
			children[strconv.Itoa(i)] = item
		}
	}
	for _, key := range slices.Sorted(maps.Keys(children)) {
		switch child := children[key]; {
		case slices.Contains([]string{"seed", "data", "dropout", "range", "order", "options", "corpus", "test", "cutoffs", "weight"}, key): // 0 means 0 in these
		case child == 0 || child == 0.0:
			return key
		default:
			if below := writtenZero(child); below != "" {
				return key + "." + below
			}
		}
	}
	return ""
}

// blame puts the file and line before an error that begins with a dotted key and a colon.
func (a *arm) blame(err error) error {
	key, _, _ := strings.Cut(err.Error(), ":")
	return fmt.Errorf("%s: %w", a.Doc.Where(key), err)
}

// unusedKeys words a warning for each key that the arm's kind has no use for.
func (a *arm) unusedKeys(keys []string) (warnings []string) {
	for _, key := range keys {
		warnings = append(warnings, fmt.Sprintf("%s: %s is not used by kind %s; remove it", a.Doc.Where(key), key, a.shared().Kind))
	}
	return warnings
}

// dir returns the folder that the file's paths start from.
func (a *arm) dir() string { return filepath.Dir(a.experiment.path) }

// data returns the data section with its paths resolved.
func (a *arm) data() input.Data { return a.shared().Data.Resolve(a.dir()) }

// once reads data the first time that an arm asks for it under a key, and shares it with the others.
func once[T any](a *arm, key string, read func() (T, error)) (T, error) {
	if value, ok := a.experiment.read[key].(T); ok {
		return value, nil
	}
	value, err := read()
	if err == nil {
		a.experiment.read[key] = value
	}
	return value, err
}

// jsonKey makes a map's key from settings, which always encode since they were decoded.
func jsonKey(values ...any) string {
	encoded, _ := json.Marshal(values)
	return string(encoded)
}
