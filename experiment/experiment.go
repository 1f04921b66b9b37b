package experiment

import (
	"cmp"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/sciedbert"
)

// MainArm names the one arm of an experiment that compares nothing.
const MainArm = "main"

// Experiment is an experiment whose settings have been checked. It is for one goroutine at a time.
type Experiment struct {
	// file is the name of its file, if it has one. Its paths start from dir.
	file, dir string
	kind      string
	arms      []*arm
	study     study
	registry  *registry.Registry
	logger    *slog.Logger
	// shared holds what has been read, so that arms with the same data read it once.
	shared struct {
		logs    cache[logData]
		answers cache[contents[[]sciedbert.Scored]]
		corpora cache[contents[*input.Corpus]]
		bases   cache[string]
		hashes  cache[map[string]string]
	}
}

// Options changes how an experiment is understood.
type Options struct {
	// Set holds key=value overrides. A value is YAML, and a key may index a list: "pretrain.0.steps=50".
	Set []string
	// Registry has the objectives that the experiment may name. Nil means the built-ins.
	Registry *registry.Registry
	// Logger gets the progress of long reads and downloads.
	Logger *slog.Logger
}

// Load reads an experiment file and checks every arm's settings. It reads no data yet.
func Load(path string, o Options) (*Experiment, error) {
	doc, err := settings.Load(path, o.Set)
	if err != nil {
		return nil, err
	}
	return fromDoc(doc, filepath.Base(path), filepath.Dir(path), o)
}

func fromDoc(doc *settings.Doc, file, dir string, o Options) (*Experiment, error) {
	arms, err := doc.Arms()
	if err != nil {
		return nil, err
	}
	e := &Experiment{
		file:     file,
		dir:      dir,
		registry: cmp.Or(o.Registry, registry.New()),
		logger:   cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
	}
	for _, described := range arms {
		if err := e.addArm(described); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// addArm decodes and checks an arm's settings. The first arm decides the experiment's kind.
func (e *Experiment) addArm(described settings.Arm) error {
	a, err := newArm(e, described)
	if err != nil {
		return err
	}
	kind := a.written.kind
	newStudy, known := kinds[kind]
	if !known {
		return a.errorf("kind", "it must be %s or %s", kindLogs, kindAnswers)
	}
	if e.study == nil {
		e.kind = kind
		e.study = newStudy()
	}
	if kind != e.kind {
		return a.errorf("kind", "arms can't differ in kind")
	}
	if err := e.study.add(a); err != nil {
		return err
	}
	e.arms = append(e.arms, a)
	return a.checkCommon()
}

// inArm names the arm in an error, if there are several.
func (e *Experiment) inArm(a *arm, err error) error {
	if len(e.arms) > 1 {
		return fmt.Errorf("arm %s: %w", a.Name, err)
	}
	return err
}
