package plugins

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/registry"
)

// Result is what the conformance suite found in one of a plugin's objectives.
type Result struct {
	Objective string `json:"objective"`
	pretraintest.Report
}

// Check runs the conformance suite on every objective of the plugin in spec, with its
// default options. It also compares two processes of the plugin, since a restart must
// change no result. The error is for a plugin that can't be loaded, or a cancelled
// context; whatever else is wrong is among the results' findings.
func Check(ctx context.Context, spec string, opts Options) ([]Result, error) {
	twins, err := loadTwins(ctx, spec, opts)
	if err != nil {
		return nil, err
	}
	defer twins.close()
	var results []Result
	for _, name := range twins.names() {
		result, err := twins.check(ctx, name, nil)
		if err != nil {
			result.Findings = []pretraintest.Finding{{Check: "options", Problem: err.Error()}}
		}
		results = append(results, result)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

// CheckObjective is [Check] for one objective, with options as YAML or JSON decodes them. The name may be empty if
// the plugin has only one objective. Options that the objective refuses are an error, not a finding.
func CheckObjective(ctx context.Context, spec, name string, options map[string]any, opts Options) (Result, error) {
	twins, err := loadTwins(ctx, spec, opts)
	if err != nil {
		return Result{}, err
	}
	defer twins.close()
	names := twins.names()
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	listed := strings.Join(names, ", ")
	if name == "" {
		return Result{}, fmt.Errorf("plugin %s: say which of its objectives to check: %s", spec, listed)
	}
	if !slices.Contains(names, name) {
		return Result{}, fmt.Errorf("plugin %s has no objective %q; it has %s", spec, name, listed)
	}
	result, err := twins.check(ctx, name, options)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Result{}, err
	}
	return result, nil
}

// twins is one plugin, loaded twice.
type twins struct {
	registries [2]*registry.Registry
	hosts      [2]*Host
}

func loadTwins(ctx context.Context, spec string, opts Options) (*twins, error) {
	opts.Restarts = -1 // a crash is a finding, even one that a run would survive
	t := &twins{}
	for i := range t.hosts {
		t.registries[i] = registry.New()
		host, err := Load(ctx, t.registries[i], []string{spec}, opts)
		if err != nil {
			t.close()
			return nil, err
		}
		t.hosts[i] = host
	}
	return t, nil
}

func (t *twins) close() {
	for _, host := range t.hosts {
		host.Close()
	}
}

// names lists the plugin's objectives.
func (t *twins) names() (names []string) {
	for _, entry := range t.registries[0].List() {
		if entry.Source != registry.BuiltIn {
			names = append(names, entry.Name)
		}
	}
	return names
}

// check runs the suite on one objective. The error is for an objective that can't be built.
func (t *twins) check(ctx context.Context, name string, options map[string]any) (Result, error) {
	result := Result{Objective: name}
	first, err := t.registries[0].Build(name, options)
	if err != nil {
		return result, err
	}
	second, err := t.registries[1].Build(name, options)
	if err != nil {
		return result, err
	}
	result.Report = pretraintest.Check(ctx, first)
	if !result.OK() {
		return result, nil
	}
	if err := pretraintest.Compare(ctx, first, second); err != nil {
		result.Passed = nil
		result.Findings = []pretraintest.Finding{
			{Check: "determinism", Problem: "two processes of the plugin disagree: " + err.Error()},
		}
	}
	return result, nil
}
