package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const compareKey = "compare"

// Arm is one combination of the compared values. Its name comes from the file, so it is
// not safe as a path.
type Arm struct {
	Name string
	Doc  *Doc
}

// choice is one value of a compared key.
type choice struct {
	name string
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
	arms := make([]Arm, len(grid))
	named := map[string]bool{}
	for i, choices := range grid {
		if arms[i], err = newArm(base.clone(), choices); err != nil {
			return nil, err
		}
		if named[arms[i].Name] {
			return nil, fmt.Errorf("%s: two arms are named %q; remove one, or give the values names of their own", d.Where(compareKey), arms[i].Name)
		}
		named[arms[i].Name] = true
	}
	for _, o := range d.perArm {
		missed := 0
		for _, arm := range arms {
			if err := o.apply(arm.Doc.root); errors.Is(err, errNoItem) {
				if missed++; missed == len(arms) {
					return nil, err
				}
			}
		}
	}
	return arms, nil
}

func newArm(root *node, choices []choice) (Arm, error) {
	arm := Arm{Name: "main", Doc: &Doc{root: root}}
	var names []string
	for _, c := range choices {
		names = append(names, c.name)
		arm.Name = strings.Join(names, "/")
	}
	// Parents go first, so that a compared section doesn't overwrite a compared key inside it.
	slices.SortStableFunc(choices, func(a, b choice) int { return len(a.path) - len(b.path) })
	for _, c := range choices {
		if err := c.apply(root); err != nil {
			return Arm{}, fmt.Errorf("%w (in arm %s)", err, arm.Name)
		}
	}
	return arm, nil
}

func combinations(compare *node, baseSize int) ([][]choice, error) {
	grid := [][]choice{nil}
	if compare == nil || compare.kind == null {
		return grid, nil
	}
	if compare.kind != mapping || compare.short != nil {
		return nil, fmt.Errorf("%s: compare maps keys to their values, such as finetune.labels: [1, 0.5]", compare.where)
	}
	for i, key := range compare.keys {
		axis, err := choicesOf(key, compare.items[i])
		if err != nil {
			return nil, err
		}
		count := len(grid) * len(axis)
		if count > maxArms {
			return nil, fmt.Errorf("%s: compare makes at least %d arms, over the limit of %d; split the experiment", compare.where, count, maxArms)
		}
		if count*baseSize+count/len(axis)*compare.items[i].size() > 10*maxValues {
			return nil, fmt.Errorf("%s: the arms of compare are over the limit of %d values in all; split the experiment", compare.where, 10*maxValues)
		}
		baseSize += compare.items[i].size() / len(axis)
		var next [][]choice
		for _, row := range grid {
			for _, c := range axis {
				next = append(next, append(slices.Clone(row), c))
			}
		}
		grid = next
	}
	return grid, nil
}

func choicesOf(key string, values *node) ([]choice, error) {
	path, err := splitKey(key, values.where)
	if err != nil {
		return nil, err
	}
	if len(values.items) == 0 {
		return nil, fmt.Errorf("%s: compare.%s needs a list of values, or names with a value each", values.where, key)
	}
	axis := make([]choice, len(values.items))
	for i, value := range values.items {
		axis[i] = choice{value.label(), override{path, value}}
		if values.kind == mapping {
			axis[i].name = values.keys[i]
		}
	}
	return axis, nil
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
