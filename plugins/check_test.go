package plugins

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
)

func TestEveryBuiltinConformsThroughAPlugin(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "builtins")
	results, err := Check(t.Context(), c.path, c.opts)
	if err != nil || len(results) != len(pretrain.Builtins()) {
		t.Fatalf("%d results, %v", len(results), err)
	}
	for _, r := range results {
		schemas := 3
		if r.Objective == "p-future" { // It refuses text.
			schemas = 2
		}
		if !r.OK() || len(r.Passed) != schemas {
			t.Errorf("%+v", r)
		}
	}
}

func TestCheckFailsBadPlugins(t *testing.T) {
	for role, want := range map[string]string{
		"random":                   "determinism: two tasks",
		"random by process":        "two processes of the plugin disagree",
		"leaky":                    "can be read from the input",
		"crash on the fourth call": "crashed in Prepare",
		"bad plan":                 `"mood" is not one of`,
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := newTestPlugin(t, role)
			results, err := Check(t.Context(), c.path, c.opts)
			if err != nil || len(results) != 1 || !strings.Contains(fmt.Sprint(results[0].Findings), want) {
				t.Errorf("got %+v, %v; want a finding with %q", results, err, want)
			}
		})
	}
}

func TestCheckObjectiveTakesOptions(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "builtins")
	// Only the full log has this feature.
	result, err := CheckObjective(t.Context(), c.path, "p-am", map[string]any{"mask": "exp_time"}, c.opts)
	if err != nil || !result.OK() || !slices.Equal(result.Passed, []string{"log"}) {
		t.Errorf("got %+v, %v", result, err)
	}
	_, err = CheckObjective(t.Context(), c.path, "p-am", map[string]any{"ratio": 2}, c.opts)
	wantError(t, err, "ratio is 2")
	_, err = CheckObjective(t.Context(), c.path, "", nil, c.opts)
	wantError(t, err, "which of its objectives to check: p-mlm, p-rtd")
	_, err = CheckObjective(t.Context(), c.path, "mlm", nil, c.opts)
	wantError(t, err, `has no objective "mlm"; it has p-mlm, p-rtd`)
}
