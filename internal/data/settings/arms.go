package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const compareKey = "compare"

// Arm is one combination of the compared values.
type Arm struct {
	// Name comes from the file, so it is not safe as a path.
	Name string
	// Choices has the arm's value of each compared key, in the file's order.
	Choices []Choice
	Doc     *Doc
}

// Choice names one value of a compared key, such as 0.5 for finetune.labels.
type Choice struct{ Key, Name string }

// option is a choice, with the override that makes it.
type option struct {
	Choice
	override
}

// Arms expands compare into every combination, in file order with the last key changing
// fastest. Without compare there is one arm, main. No arm's Doc has a compare key.
//
// A --set of a compared key fixes it, so that it is no longer compared. A --set inside a
// compared value changes each arm that has the list item it names, and must find one.
func (d *Doc) Arms() ([]Arm, error) {
	base := d.root.clone()
	base.remove(compareKey)
	grid, err := combinations(d.root.child(compareKey), base.size())
	if err != nil {
		return nil, err
	}
	var arms []Arm
	taken := map[string]bool{}
	for _, options := range grid {
		arm, err := newArm(base.clone(), options)
		if err != nil {
			return nil, err
		}
		if taken[arm.Name] {
			return nil, fmt.Errorf("%s: two arms are named %q; remove one, or give the values names of their own",
				d.Where(compareKey), arm.Name)
		}
		taken[arm.Name] = true
		arms = append(arms, arm)
	}
	for _, o := range d.perArm {
		if err := applyToArms(o, arms); err != nil {
			return nil, err
		}
	}
	return arms, nil
}

// applyToArms applies an override to each arm that has the list item that it names. It fails if none has.
func applyToArms(o override, arms []Arm) error {
	var misses []error
	for _, arm := range arms {
		err := o.apply(arm.Doc.root)
		if errors.Is(err, errNoItem) {
			misses = append(misses, err)
		}
	}
	if len(misses) == len(arms) {
		return misses[len(misses)-1]
	}
	return nil
}

func newArm(root *node, options []option) (Arm, error) {
	arm := Arm{Name: "main", Doc: &Doc{root: root}}
	var names []string
	for _, o := range options {
		arm.Choices = append(arm.Choices, o.Choice)
		names = append(names, o.Name)
	}
	if len(names) > 0 {
		arm.Name = strings.Join(names, "/")
	}
	// Parents go first, so that a compared section doesn't overwrite a compared key inside it.
	slices.SortStableFunc(options, func(a, b option) int { return len(a.path) - len(b.path) })
	for _, o := range options {
		if err := o.apply(root); err != nil {
			return Arm{}, fmt.Errorf("%w (in arm %s)", err, arm.Name)
		}
	}
	return arm, nil
}

// combinations lists each arm's options. armSize is the number of values that an arm has before any is applied.
func combinations(compare *node, armSize int) ([][]option, error) {
	grid := [][]option{nil}
	if compare == nil || compare.kind == null {
		return grid, nil
	}
	if compare.kind != mapping || compare.shorthand != nil {
		return nil, compare.errorf("compare maps keys to their values, such as finetune.labels: [1, 0.5]")
	}
	for i, key := range compare.keys {
		values := compare.items[i]
		options, err := optionsOf(key, values)
		if err != nil {
			return nil, err
		}
		arms := len(grid) * len(options)
		if arms > maxArms {
			return nil, compare.errorf("compare makes at least %d arms, over the limit of %d; split the experiment",
				arms, maxArms)
		}
		if arms*armSize+len(grid)*values.size() > maxArmValues {
			return nil, compare.errorf("the arms of compare are over the limit of %d values in all; "+
				"split the experiment", maxArmValues)
		}
		armSize += values.size() / len(options)
		grid = cross(grid, options)
	}
	return grid, nil
}

// cross extends each row of the grid with each option.
func cross(grid [][]option, options []option) [][]option {
	var extended [][]option
	for _, row := range grid {
		for _, o := range options {
			extended = append(extended, append(slices.Clone(row), o))
		}
	}
	return extended
}

// optionsOf reads a compared key's values, which are a list, or a mapping that names each.
func optionsOf(key string, values *node) ([]option, error) {
	path, err := splitKey(key, values.where)
	if err != nil {
		return nil, err
	}
	if len(values.items) == 0 {
		return nil, values.errorf("compare.%s needs a list of values, or names with a value each", key)
	}
	options := make([]option, len(values.items))
	for i, value := range values.items {
		name := value.label()
		if values.kind == mapping {
			name = values.keys[i]
		}
		options[i] = option{Choice: Choice{Key: key, Name: name}, override: override{path: path, value: value}}
	}
	return options, nil
}

// label names a compared value that the file doesn't name.
func (n *node) label() string {
	if n.kind == scalar && n.text != "" {
		return n.text
	}
	if len(n.items) == 0 {
		return "none"
	}
	parts := make([]string, len(n.items))
	for i, item := range n.items {
		parts[i] = item.label()
		if n.kind == mapping {
			parts[i] = n.keys[i] + "=" + parts[i]
		}
	}
	return strings.Join(parts, "+")
}
