package settings

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type column struct {
	Column string `yaml:"column" shorthand:"true"`
	Unit   string `yaml:"unit"`
}

type stage struct {
	Objective string         `yaml:"objective"`
	Steps     int            `yaml:"steps"`
	Corpus    []string       `yaml:"corpus"`
	Options   map[string]any `yaml:"options"`
}

type common struct {
	Seed uint64 `yaml:"seed"`
	Kind string `yaml:"kind"`
}

type finetune struct {
	Steps  int     `yaml:"steps"`
	Labels float64 `yaml:"labels"`
}

type config struct {
	Common   common            `yaml:",inline"`
	Items    []string          `yaml:"items"`
	Columns  map[string]column `yaml:"columns"`
	Pretrain []stage           `yaml:"pretrain"`
	Finetune finetune          `yaml:"finetune"`
	Every    time.Duration     `yaml:"every"`
	Shuffle  *bool             `yaml:"shuffle"`
	Addr     netip.Addr        `yaml:"addr"`
}

func armsOf(text string, sets ...string) (names []string, configs []config, err error) {
	doc, err := Parse("e.yaml", []byte(text), sets)
	if err != nil {
		return nil, nil, err
	}
	arms, err := doc.Arms()
	for _, arm := range arms {
		c := config{Finetune: finetune{Labels: 1}}
		if err := arm.Doc.Decode(&c); err != nil {
			return nil, nil, err
		}
		names = append(names, arm.Name)
		configs = append(configs, c)
	}
	return names, configs, err
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if d := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{})); d != "" {
		t.Errorf("(-want +got)\n%s", d)
	}
}

func TestDecode(t *testing.T) {
	names, got, err := armsOf(`---
seed: 18446744073709551615
kind: dpa
items: [007, 5, no]
columns: {a: x, b: {column: y, unit: ms}, c: z}
pretrain:
  - &first
    objective: mlm
    steps: 1e3
    corpus: a.csv
    options: {ratio: 0.6, n: 2, mask: [response], on: true, id: "010"}
  - *first
  - {<<: *first, steps: 10_000, options: null}
finetune:
  steps: 3.0
every: 90s
shuffle: no
addr: 192.0.2.1
---
`, "pretrain.1.options.ratio=0.5", "columns.c.unit=h", "items.3=x=y")
	if err != nil {
		t.Fatal(err)
	}
	options := func(ratio float64) map[string]any {
		return map[string]any{"ratio": ratio, "n": 2, "mask": []any{"response"}, "on": true, "id": "010"}
	}
	corpus := []string{"a.csv"}
	equal(t, []string{"main"}, names)
	equal(t, config{
		Common:  common{Seed: 1<<64 - 1, Kind: "dpa"},
		Items:   []string{"007", "5", "no", "x=y"},
		Columns: map[string]column{"a": {"x", ""}, "b": {"y", "ms"}, "c": {"z", "h"}},
		Pretrain: []stage{
			{Objective: "mlm", Steps: 1000, Corpus: corpus, Options: options(0.6)},
			{Objective: "mlm", Steps: 1000, Corpus: corpus, Options: options(0.5)},
			{Objective: "mlm", Steps: 10000, Corpus: corpus},
		},
		Finetune: finetune{Steps: 3, Labels: 1},
		Every:    90 * time.Second,
		Shuffle:  new(false),
		Addr:     netip.MustParseAddr("192.0.2.1"),
	}, got[0])
}

func TestDecodeLeavesSharedDefaultsAlone(t *testing.T) {
	defaults := config{Columns: map[string]column{"a": {"x", "s"}}, Shuffle: new(true)}
	doc, err := Parse("--set", nil, []string{"columns.a.unit=ms", "shuffle=false"})
	if err != nil {
		t.Fatal(err)
	}
	got := defaults
	if err := doc.Decode(&got); err != nil {
		t.Fatal(err)
	}
	equal(t, config{Columns: map[string]column{"a": {"x", "ms"}}, Shuffle: new(false)}, got)
	equal(t, config{Columns: map[string]column{"a": {"x", "s"}}, Shuffle: new(true)}, defaults)
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
	}
	ten := "[0,1,2,3,4,5,6,7,8,9]"
	for _, c := range []struct{ text, set, want string }{
		{"kind: x\nseed: 2.7", "", `e.yaml:2: seed needs a whole number, not "2.7"`},
		{"seed: 010", "", "e.yaml:1: seed is 010, which YAML reads as octal"},
		{"seed: 0x10", "", "needs a finite number"},
		{"seed: -1", "", "from 0 up"},
		{"seed: 1e30", "", "out of range"},
		{"finetune: {labels: .nan}", "", "finetune.labels needs a finite number"},
		{"finetune: {labels: 1e999}", "", "out of range"},
		{"pretrain: [{options: {a: -.inf}}]", "", "pretrain.0.options.a needs a finite number"},
		{"pretrain: [{options: {a: [010]}}]", "", "octal"},
		{"seed: 1\n---\nseed: 2", "", "e.yaml:2: a second YAML document"},
		{"seed: 1\nseed: 2", "", "e.yaml:2: seed is already set at e.yaml:1"},
		{"pretrain:\n- steps: 1\n  step: 5", "", `e.yaml:3: unknown key "pretrain.0.step"; did you mean "steps"?`},
		{"columns: {a: {colum: x}}", "", `did you mean "column"?`},
		{"finetune.steps: 4", "", "indent steps under finetune:"},
		{"finetune: 4", "", "finetune needs lines of key: value"},
		{"pretrain:\n  -\n", "", "pretrain.0 is empty"},
		{"every: 5", "", "a duration with its unit"},
		{"shuffle: maybe", "", "true or false"},
		{"addr: x", "", "e.yaml:1: addr:"},
		{"kind: !!binary aGk=", "", "tag !!binary"},
		{"- a", "", "the file holds a list"},
		{"a:\n\tb: 1", "", "e.yaml:2: not valid YAML"},
		{"kind: \xe9", "", "save the file as UTF-8"},
		{bomb, "", "over the limit of 100000 values"},
		{"a: &a [*a]", "", "contain itself"},
		{strings.Repeat("#", maxFileBytes+1), "", "limit of 1 MiB"},
		{"", "seed", "--set seed: no value"},
		{"", "sed=1", `--set sed: unknown key "sed"; did you mean "seed"?`},
		{"", "seed=2.7", "--set seed: seed needs a whole number"},
		{"", "a..b=1", "not a dotted key"},
		{"seed: 1", "seed.x=1", "seed needs one value"},
		{"", "pretrain.0.steps=1", "pretrain has no item 0"},
		{"pretrain: []", "pretrain.0.steps=1", "pretrain has no item 0"},
		{"compare: {pretrain: {none: []}}", "pretrain.0.steps=1", "pretrain has no item 0"},
		{"compare:\n  finetune.label: [1]", "", `e.yaml:2: unknown key "finetune.label"`},
		{"compare: {seed: []}", "", "needs a list of values"},
		{"compare: {seed: [1, 1]}", "", `two arms are named "1"`},
		{"compare: [seed]", "", "compare maps keys"},
		{fmt.Sprintf("compare: {a: %s, b: %[1]s, c: %[1]s, d: %[1]s}", ten), "", "over the limit of 1000"},
	} {
		_, _, err := armsOf(c.text, strings.Fields(c.set)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q --set %q: got %v, want %q", c.text, c.set, err, c.want)
		}
	}
}

const grid = `compare:
  pretrain:
    none: []
    am: [{objective: am}]
  finetune.labels: [1, 0.5]
`

func TestArms(t *testing.T) {
	for _, c := range []struct{ set, want string }{
		{"", "none/1 [] 1; none/0.5 [] 0.5; am/1 [0] 1; am/0.5 [0] 0.5"},
		{"pretrain.0.steps=50", "none/1 [] 1; none/0.5 [] 0.5; am/1 [50] 1; am/0.5 [50] 0.5"},
		{"finetune.labels=0.1", "none [] 0.1; am [0] 0.1"},
		{"finetune={labels: 0.1}", "none [] 0.1; am [0] 0.1"},
		{"pretrain=[{steps: 7}]", "1 [7] 1; 0.5 [7] 0.5"},
		{"compare.finetune.labels=[0.25]", "none/0.25 [] 0.25; am/0.25 [0] 0.25"},
		{"compare.pretrain.am.0.steps=9", "none/1 [] 1; none/0.5 [] 0.5; am/1 [9] 1; am/0.5 [9] 0.5"},
		{"compare=null", "main [] 1"},
		{"compare={finetune.labels: [0.5], finetune: [{steps: 2}]}", "0.5/steps=2 [] 0.5"},
	} {
		var sets, got []string
		if c.set != "" {
			sets = []string{c.set}
		}
		names, configs, err := armsOf(grid, sets...)
		for i, config := range configs {
			steps := []int{}
			for _, s := range config.Pretrain {
				steps = append(steps, s.Steps)
			}
			got = append(got, fmt.Sprint(names[i], " ", steps, " ", config.Finetune.Labels))
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("--set %s: got %q, %v; want %q", c.set, got, err, c.want)
		}
	}
}

func TestWhere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "e.yaml")
	if err := os.WriteFile(path, []byte("\ufeff"+grid+"finetune:\r\n  steps: 1\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	doc, err := Load(path, []string{"seed=1"})
	if err != nil {
		t.Fatal(err)
	}
	arms, err := doc.Arms()
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"finetune.steps": path + ":7", "finetune.absent": path + ":6", "finetune.labels": path + ":5",
		"pretrain.0.objective": path + ":4", "seed": "--set seed", "kind": path,
	} {
		equal(t, want, arms[3].Doc.Where(key))
	}
}

func TestDiff(t *testing.T) {
	type m = map[string]any
	equal(t, []string{
		"a.1.steps: was 2, now 3", `b: was ["x"], now ["x","y"]`, "c.d: was unset, now true",
		"seed: was 9007199254740992, now 9007199254740993",
	}, Diff(
		m{"a": []m{{"steps": 1}, {"steps": 2}}, "b": []string{"x"}, "empty": []int{}, "seed": 1 << 53},
		m{"a": []m{{"steps": 1}, {"steps": 3}}, "b": []string{"x", "y"}, "c": m{"d": true}, "seed": 1<<53 + 1},
	))
}

func FuzzParse(f *testing.F) {
	f.Add(grid, "pretrain.0.steps=50")
	f.Add("columns: &a {x: y}\npretrain: [{<<: *a, options: {n: 1.5}}]", "compare.seed=[1,2]")
	f.Fuzz(func(t *testing.T, text, set string) {
		names, _, err := armsOf(text, set)
		switch {
		case err == nil && (len(names) == 0 || len(names) > maxArms):
			t.Errorf("%d arms", len(names))
		case err != nil && !strings.HasPrefix(err.Error(), "e.yaml") && !strings.HasPrefix(err.Error(), "--set"):
			t.Errorf("the error names no place: %v", err)
		}
	})
}

func TestASetChangesAnItemOfADefaultList(t *testing.T) {
	type stage struct {
		Name  string
		Steps int
	}
	defaults := []stage{{Name: "first"}}
	decoded := func(set string) ([]stage, error) {
		file := struct{ Stages []stage }{defaults}
		doc, err := Parse("e.yaml", nil, []string{set})
		if err == nil {
			err = doc.Decode(&file)
		}
		return file.Stages, err
	}
	got, err := decoded("stages.0.steps=50")
	if err != nil || got[0] != (stage{"first", 50}) || defaults[0].Steps != 0 {
		t.Errorf("got %v, %v, and the defaults are now %v", got, err, defaults)
	}
	if _, err := decoded("stages.1.steps=50"); !errors.Is(err, errNoItem) {
		t.Errorf("got %v", err)
	}
}

func TestAnArmListsItsChoicesInTheFilesOrder(t *testing.T) {
	doc, err := Parse("e.yaml", []byte("compare: {finetune.labels: [1, 0.5], pretrain: {none: []}}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	arms, err := doc.Arms()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []Choice{{Key: "finetune.labels", Name: "0.5"}, {Key: "pretrain", Name: "none"}}, arms[1].Choices)
}

func TestLocateGivesTheLineOfTheKey(t *testing.T) {
	doc, err := Parse("e.yaml", []byte("kind: dpa\nfinetune:\n  steps: -1"), []string{"seed=1"})
	if err != nil {
		t.Fatal(err)
	}
	for want, err := range map[string]error{
		"e.yaml:3: finetune.steps: negative":       Errorf("finetune.steps", "negative"),
		"e.yaml:2: arm a: finetune.labels: absent": fmt.Errorf("arm a: %w", Errorf("finetune.labels", "absent")),
		"--set seed: seed: odd":                    Errorf("seed", "odd"),
		"e.yaml: kind: this has no key":            errors.New("kind: this has no key"),
	} {
		equal(t, want, doc.Locate(err).Error())
	}
	equal(t, nil, doc.Locate(nil))
}

func TestNewReadsAGoValue(t *testing.T) {
	value := map[string]any{"items": []string{"010"}, "every": time.Minute, "finetune": finetune{Labels: 1e-7}}
	doc, err := New("study", value, []string{"finetune.steps=4"})
	if err != nil {
		t.Fatal(err)
	}
	var got config
	if err := doc.Decode(&got); err != nil {
		t.Fatal(err)
	}
	equal(t, config{Items: []string{"010"}, Every: time.Minute, Finetune: finetune{Steps: 4, Labels: 1e-7}}, got)
	equal(t, "study", doc.Where("every"))

	_, err = New("study", map[string]any{"seed": func() {}}, nil)
	if err == nil || !strings.HasPrefix(err.Error(), "study: ") {
		t.Errorf("a function gave %v", err)
	}
}
