package plugins

import (
	"context"

	"github.com/edscore-go/edscore/pretrain"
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
	opts.Restarts = -1 // a crash is a finding, even one that a run would survive
	var registries [2]*registry.Registry
	for i := range registries {
		registries[i] = registry.New()
		host, err := Load(ctx, registries[i], []string{spec}, opts)
		if err != nil {
			return nil, err
		}
		defer host.Close()
	}
	var results []Result
	for _, entry := range registries[0].List() {
		if entry.Source != registry.BuiltIn {
			results = append(results, Result{Objective: entry.Name, Report: checkObjective(ctx, entry.Name, registries)})
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

func checkObjective(ctx context.Context, name string, registries [2]*registry.Registry) pretraintest.Report {
	var twins [2]pretrain.Objective
	for i, reg := range registries {
		var err error
		if twins[i], err = reg.Build(name, nil); err != nil {
			return pretraintest.Report{Findings: []pretraintest.Finding{{Check: "options", Problem: err.Error()}}}
		}
	}
	report := pretraintest.Check(ctx, twins[0])
	if !report.OK() {
		return report
	}
	if err := pretraintest.Compare(ctx, twins[0], twins[1]); err != nil {
		report.Passed = nil
		report.Findings = append(report.Findings, pretraintest.Finding{
			Check: "determinism", Problem: "two processes of the plugin disagree: " + err.Error(),
		})
	}
	return report
}
