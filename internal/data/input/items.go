package input

import (
	"slices"
	"strings"
)

// itemFilter holds data.items, and whether a row of each has been seen. An empty one allows every item.
type itemFilter map[string]bool

func newItemFilter(items []string) itemFilter {
	filter := itemFilter{}
	for _, item := range items {
		item = strings.TrimSpace(item)
		// A cell of 5.0 is read as the id 5, so the setting must be too.
		if whole, ok := strings.CutSuffix(item, ".0"); ok && strings.Trim(whole, "0123456789") == "" {
			item = whole
		}
		filter[item] = false
	}
	return filter
}

const otherItem = "its item is not in data.items"

// allows says whether the current row is of an item that was asked for. A table with no column of items passes.
func (filter itemFilter) allows(t *boundTable) bool {
	if len(filter) == 0 || !t.fields["item"].present() {
		return true
	}
	item, _ := t.ID(t.fields["item"].col) // an id that can't be read is not in the list
	_, listed := filter[item]
	return listed
}

// markSeen records that an item has a row.
func (filter itemFilter) markSeen(item string) {
	if seen, listed := filter[item]; listed && !seen {
		filter[strings.Clone(item)] = true
	}
}

// unseen lists the items that no row had.
func (filter itemFilter) unseen() []string {
	return slices.DeleteFunc(sortedKeys(filter), func(item string) bool { return filter[item] })
}
