package pretrain

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Factory makes an objective from the options that an experiment file gives it.
type Factory struct {
	// Name is what an experiment file calls the objective: a letter, then letters,
	// digits, '_' and '-'. So is each option's.
	Name string
	// Doc says in a line what the objective does.
	Doc     string
	Options []Option
	// New gets only declared options, each of its declared type. It checks the rest,
	// such as ranges.
	New func(Options) (Objective, error)
}

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

const nameRule = "must be a letter followed by letters, digits, '_' or '-'"

// Check reports what is wrong with the factory's own declarations.
func (f Factory) Check() error {
	if !validName.MatchString(f.Name) {
		return fmt.Errorf("objective name %q %s", f.Name, nameRule)
	}
	if f.New == nil {
		return fmt.Errorf("objective %s has no New function", f.Name)
	}
	for i, o := range f.Options {
		err := o.check()
		if f.optionIndex(o.Name) != i {
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("objective %s: option %q: %w", f.Name, o.Name, err)
		}
	}
	return nil
}

func (o Option) check() error {
	switch {
	case !validName.MatchString(o.Name):
		return errors.New("its name " + nameRule)
	case typeDescriptions[o.Type] == "":
		return fmt.Errorf("type %q is not bool, int, float, string or strings", o.Type)
	case len(o.Choices) > 0 && o.Type != String && o.Type != Strings:
		return fmt.Errorf("type %s can't have choices", o.Type)
	case o.Default == nil:
		return nil
	}
	if _, err := o.convert(o.Default); err != nil {
		return fmt.Errorf("its default: %w", err)
	}
	return nil
}

func (f Factory) optionIndex(name string) int {
	return slices.IndexFunc(f.Options, func(o Option) bool { return o.Name == name })
}

// Resolve checks values, as YAML or JSON decodes them, against the declared
// options, and fills in the defaults. A nil value asks for the default.
func (f Factory) Resolve(options map[string]any) (Options, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if f.optionIndex(name) < 0 {
			return nil, fmt.Errorf("objective %s: unknown option %q; %s", f.Name, name, f.knownOptions())
		}
	}
	resolved := make(Options, len(f.Options))
	for _, o := range f.Options {
		value := options[o.Name]
		if value == nil {
			value = o.Default
		}
		if value == nil {
			continue
		}
		converted, err := o.convert(value)
		if err != nil {
			return nil, fmt.Errorf("objective %s: option %s: %w", f.Name, o.Name, err)
		}
		resolved[o.Name] = converted
	}
	return resolved, nil
}

func (f Factory) knownOptions() string {
	if len(f.Options) == 0 {
		return "it takes none"
	}
	names := make([]string, len(f.Options))
	for i, o := range f.Options {
		names[i] = o.Name
	}
	return "it takes " + strings.Join(names, ", ")
}

// Build resolves the options and makes the objective.
func (f Factory) Build(options map[string]any) (Objective, error) {
	resolved, err := f.Resolve(options)
	if err != nil {
		return nil, err
	}
	objective, err := f.New(resolved)
	if err != nil {
		return nil, fmt.Errorf("objective %s: %w", f.Name, err)
	}
	if objective == nil {
		return nil, fmt.Errorf("objective %s: New returned neither an objective nor an error", f.Name)
	}
	return objective, nil
}
