package pretraintest

import (
	"context"
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/pretrain"
)

// Finding is one way in which an objective breaks the contract.
type Finding struct {
	// Data names the schema that showed it, if one did.
	Data string `json:"data,omitempty"`
	// Check names the part of the suite, such as "determinism" or "hidden".
	Check   string `json:"check"`
	Problem string `json:"problem"`
}

func (f Finding) String() string {
	if f.Data == "" {
		return f.Check + ": " + f.Problem
	}
	return f.Data + ": " + f.Check + ": " + f.Problem
}

// Report is the outcome of the suite.
type Report struct {
	// Passed names the schemas on which every check passed.
	Passed []string `json:"passed"`
	// Notes says what was not checked and why, such as a schema that the objective refused.
	Notes    []string  `json:"notes"`
	Findings []Finding `json:"findings"`
}

// OK reports whether the objective conforms.
func (r Report) OK() bool { return len(r.Findings) == 0 }

// Check runs the suite on the given schemas or, with none, on a full log, a minimal log
// and a text. The objective may refuse any of them in Plan, but not all. A panic in
// the objective is a finding.
func Check(ctx context.Context, o pretrain.Objective, schemas ...pretrain.Schema) Report {
	var report Report
	for _, s := range subjects(o, schemas) {
		if err := s.schema.Check(); err != nil {
			report.Findings = append(report.Findings, s.finding("schema", err))
			continue
		}
		err := s.makePlan(ctx)
		if isRefusal(ctx, err) {
			report.Notes = append(report.Notes, fmt.Sprintf("%s: refused: %v", s.name, err))
			continue
		}
		if err != nil {
			report.Findings = append(report.Findings, s.finding("plan", err))
			continue
		}
		findings, notes := s.run(ctx)
		if len(findings) == 0 {
			report.Passed = append(report.Passed, s.name)
		}
		report.Findings = append(report.Findings, findings...)
		report.Notes = append(report.Notes, notes...)
	}
	if report.OK() && len(report.Passed) == 0 {
		report.Findings = []Finding{{Check: "plan", Problem: "it refuses every schema, so nothing was checked"}}
	}
	return report
}

// run makes the checks that follow a valid plan.
func (s *subject) run(ctx context.Context) (findings []Finding, notes []string) {
	// Without these two, the other checks would mean nothing.
	if err := s.checkTasks(ctx); err != nil {
		return []Finding{s.finding("tasks", err)}, nil
	}
	if err := s.checkDeterminism(ctx); err != nil {
		return []Finding{s.finding("determinism", err)}, nil
	}
	for _, term := range s.terms() {
		for _, check := range []struct {
			name string
			run  func(context.Context) error
		}{
			{"targets", term.checkTargets},
			{"unknown values", term.checkUnknown},
			{"special tokens", term.checkSpecial},
			{"hidden", term.checkHidden},
			{"loss", term.checkLosses},
		} {
			if err := check.run(ctx); err != nil {
				findings = append(findings, term.finding(check.name, err))
			}
		}
		notes = append(notes, term.notes...)
	}
	return findings, notes
}

// TB is the part of testing.TB that Test uses. It keeps package testing out of the
// programs that call Check.
type TB interface {
	Helper()
	Context() context.Context
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
}

// Test runs Check, and fails the test with each finding.
func Test(t TB, o pretrain.Objective, schemas ...pretrain.Schema) {
	t.Helper()
	report := Check(t.Context(), o, schemas...)
	for _, note := range report.Notes {
		t.Logf("%s", note)
	}
	for _, finding := range report.Findings {
		t.Errorf("%v", finding)
	}
}

// Compare returns an error unless two objectives accept the same of the suite's schemas,
// and give the same plans, tasks and losses there, bit for bit.
func Compare(ctx context.Context, a, b pretrain.Objective, schemas ...pretrain.Schema) error {
	others := subjects(b, schemas)
	for i, s := range subjects(a, schemas) {
		if err := s.compare(ctx, others[i]); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (s *subject) compare(ctx context.Context, other *subject) error {
	if err := s.schema.Check(); err != nil {
		return err
	}
	errA := s.makePlan(ctx)
	errB := other.makePlan(ctx)
	if isRefusal(ctx, errA) && isRefusal(ctx, errB) {
		return nil
	}
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if where := difference(s.plan, other.plan); where != "" {
		return fmt.Errorf("the plans differ in %s", where)
	}
	for _, sample := range samples(s.schema) {
		taskA, errA := s.prepare(ctx, sample.batch)
		taskB, errB := other.prepare(ctx, sample.batch)
		if err := errors.Join(errA, errB); err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
		if where := difference(taskA, taskB); where != "" {
			return fmt.Errorf("the tasks for %s differ in %s", sample.name, where)
		}
		if err := s.compareLosses(ctx, other, taskA); err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
	}
	return nil
}
