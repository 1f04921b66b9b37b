package registry_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

func factory(name string) pretrain.Factory {
	return pretrain.Factory{Name: name, Doc: "A test.", New: func(pretrain.Options) (pretrain.Objective, error) {
		return pretrain.AE{}, nil
	}}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestNewHoldsTheBuiltIns(t *testing.T) {
	r := registry.New()
	var names []string
	for _, e := range r.List() {
		names = append(names, e.Name)
		if _, err := r.Build(e.Name, nil); err != nil || e.Source != registry.BuiltIn {
			t.Errorf("%s from %s: %v", e.Name, e.Source, err)
		}
	}
	if got, want := strings.Join(names, " "), "mlm rtd dpa ae am dpa60 ram aam future"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestClashNamesBothSourcesAndAddsNothing(t *testing.T) {
	r := registry.New()
	wantError(t, r.AddPlugin("bin/mine", "ab", factory("fresh"), factory("mlm")), `"mlm"`, "built-in", "bin/mine")
	if _, ok := r.Lookup("fresh"); ok {
		t.Error("part of a refused plugin was added")
	}
	wantError(t, r.Add("app", factory("two words")), "app", "must be a letter")
}

func TestUnknownName(t *testing.T) {
	_, err := registry.New().Build("DPA6", nil)
	wantError(t, err, `did you mean "dpa`)
	_, err = registry.New().Build("spanmask", nil)
	wantError(t, err, "load the plugin", "mlm, rtd")
	_, err = new(registry.Registry).Build("mlm", nil)
	wantError(t, err, "empty")
}

func TestEntryAsJSON(t *testing.T) {
	r := registry.New()
	if err := r.AddPlugin("bin/mine", "ab12", factory("mine")); err != nil {
		t.Fatal(err)
	}
	entry, _ := r.Lookup("mine")
	got, err := json.Marshal(entry)
	want := `{"name":"mine","doc":"A test.","source":"bin/mine","options":[],"sha256":"ab12"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, ok := registry.New().Lookup("mine"); ok {
		t.Error("registries share their entries")
	}
}
