package experiment

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/data/settings"
)

// changesFrom lists what keeps this run from continuing an earlier one. Every earlier arm must still be there, with
// the same settings and data, and with at least as many repeats. What only the new arms use may be anything.
func (r *record) changesFrom(earlier identity) []string {
	var changes []string
	var kept []armIdentity
	for _, name := range slices.Sorted(maps.Keys(earlier.Settings)) {
		before := earlier.Settings[name]
		arm, found := r.successor(name, before)
		if !found {
			changes = append(changes, "arm "+name+": it was in the experiment, and now no arm has its settings")
			continue
		}
		arm.name = name
		arm.settings = arm.settings.limitedTo(before)
		kept = append(kept, arm)
	}
	if len(changes) > 0 {
		return changes
	}
	now := identityOf(kept, r.Precision)
	if earlier.Bases == nil { // the first release recorded none
		earlier.Bases = now.Bases
	}
	return settings.Diff(earlier, now)
}

// successor finds the arm that has an earlier arm's settings, whatever its name: comparing one more key renames every
// arm. Failing that it finds the arm of the same name, so that the differences can be shown.
func (r *record) successor(name string, before armSettings) (armIdentity, bool) {
	namesake := slices.IndexFunc(r.arms, func(a armIdentity) bool { return a.name == name })
	continues := func(a armIdentity) bool { return len(settings.Diff(before, a.settings.limitedTo(before))) == 0 }
	if namesake >= 0 && continues(r.arms[namesake]) {
		return r.arms[namesake], true
	}
	if i := slices.IndexFunc(r.arms, continues); i >= 0 {
		return r.arms[i], true
	}
	if namesake >= 0 {
		return r.arms[namesake], true
	}
	return armIdentity{}, false
}

const repeatsKey = "repeats"

func (s armSettings) repeats() int {
	repeats := 1
	_ = json.Unmarshal(s[repeatsKey], &repeats) // it is absent for one repeat
	return repeats
}

// limitedTo returns the settings without the repeats that they have beyond those of an earlier arm.
func (s armSettings) limitedTo(before armSettings) armSettings {
	if s.repeats() < before.repeats() {
		return s
	}
	limited := maps.Clone(s)
	limited[repeatsKey] = before[repeatsKey]
	return limited
}
