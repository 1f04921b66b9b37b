package registry

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/edscore-go/edscore/pretrain"
)

// BuiltIn is the source of the objectives that every registry starts with.
const BuiltIn = "built-in"

// Entry describes an objective in a registry.
type Entry struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
	// Source says where it came from: BuiltIn, a plugin's path, or what was given to Add.
	Source  string            `json:"source"`
	Options []pretrain.Option `json:"options"`
	// SHA256 is the hash of a plugin's file, in hexadecimal. It is empty for other sources.
	SHA256 string `json:"sha256,omitempty"`
}

// Registry holds objectives by name. It is safe for concurrent use. The zero value
// holds none, not even the built-ins.
type Registry struct {
	mu    sync.RWMutex
	items []item
}

type item struct {
	factory        pretrain.Factory
	source, sha256 string
}

// New returns a registry that holds the built-in objectives.
func New() *Registry {
	r := &Registry{}
	for _, f := range pretrain.Builtins() {
		r.items = append(r.items, item{factory: f, source: BuiltIn})
	}
	return r
}

// Add registers an objective. The source says where it came from, for listings and
// errors. A name that is taken is an error.
func (r *Registry) Add(source string, f pretrain.Factory) error {
	return r.AddPlugin(source, "", f)
}

// AddPlugin registers the objectives of the program at path, whose file has the
// given hash. It adds all of them or, after an error, none.
func (r *Registry) AddPlugin(path, sha256 string, factories ...pretrain.Factory) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	items := slices.Clone(r.items)
	for _, f := range factories {
		if err := f.Check(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if first, taken := find(items, f.Name); taken {
			return fmt.Errorf("two objectives are named %q, one from %s and one from %s; rename one or leave it out",
				f.Name, first.source, path)
		}
		items = append(items, item{factory: f, source: path, sha256: sha256})
	}
	r.items = items
	return nil
}

// Build makes the named objective, with options as YAML or JSON decodes them.
func (r *Registry) Build(name string, options map[string]any) (pretrain.Objective, error) {
	items := r.snapshot()
	it, ok := find(items, name)
	if !ok {
		return nil, unknown(items, name)
	}
	return it.factory.Build(options)
}

// Lookup describes the named objective.
func (r *Registry) Lookup(name string) (Entry, bool) {
	it, ok := find(r.snapshot(), name)
	if !ok {
		return Entry{}, false
	}
	return it.entry(), true
}

// List describes every objective, in the order they were added.
func (r *Registry) List() []Entry {
	items := r.snapshot()
	entries := make([]Entry, len(items))
	for i, it := range items {
		entries[i] = it.entry()
	}
	return entries
}

// snapshot may be read without the lock, since adding replaces the slice.
func (r *Registry) snapshot() []item {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.items
}

func (it item) entry() Entry {
	return Entry{
		Name:    it.factory.Name,
		Doc:     it.factory.Doc,
		Source:  it.source,
		SHA256:  it.sha256,
		Options: append([]pretrain.Option{}, it.factory.Options...),
	}
}

func find(items []item, name string) (item, bool) {
	i := slices.IndexFunc(items, func(it item) bool { return it.factory.Name == name })
	if i < 0 {
		return item{}, false
	}
	return items[i], true
}

// unknown suggests the nearest name, unless more than half of it would have to change.
func unknown(items []item, name string) error {
	const ifPlugin = `if it is a plugin's, install that with "edscore plugin install PACKAGE@VERSION", ` +
		"or load the plugin with --plugin PATH"
	if len(items) == 0 {
		return fmt.Errorf("unknown objective %q; the registry is empty", name)
	}
	names := make([]string, len(items))
	for i, it := range items {
		names[i] = it.factory.Name
	}
	distance := func(known string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known))
	}
	known := strings.Join(names, ", ")
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= (len(nearest)+1)/2 {
		return fmt.Errorf("unknown objective %q; did you mean %q? (known: %s); %s", name, nearest, known, ifPlugin)
	}
	return fmt.Errorf("unknown objective %q (known: %s); %s", name, known, ifPlugin)
}
