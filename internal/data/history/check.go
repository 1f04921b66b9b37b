package history

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Check finds a value that no interaction can have.
func Check(h History) error {
	if err := CheckProfile(h.Profile); err != nil {
		return fmt.Errorf("student %q: %w", h.Student, err)
	}
	for i := range h.Interactions {
		if err := CheckInteraction(&h.Interactions[i]); err != nil {
			return fmt.Errorf("student %q, interaction %d: %w", h.Student, i+1, err)
		}
	}
	return nil
}

// CheckInteraction is [Check] for one interaction.
func CheckInteraction(x *Interaction) error {
	if x.Correct != nil && !(*x.Correct >= 0 && *x.Correct <= 1) {
		return fmt.Errorf("Correct is %g, not from 0 to 1", *x.Correct) //nolint:staticcheck // a field's name
	}
	for _, d := range Durations(x) {
		if *d != nil && **d < 0 {
			return errors.New("a duration is negative; leave it nil if it is unknown")
		}
	}
	return checkNumbers(x.Numbers)
}

// CheckProfile is [Check] for a profile, which may be nil.
func CheckProfile(p *Profile) error {
	if p == nil {
		return nil
	}
	return checkNumbers(p.Numbers)
}

func checkNumbers(numbers map[string]float64) error {
	for name, number := range numbers {
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("feature %q is %g; leave it out if it is unknown", name, number)
		}
	}
	return nil
}

// Durations lists an interaction's fields that are durations.
func Durations(x *Interaction) [4]**time.Duration {
	return [...]**time.Duration{&x.Elapsed, &x.Explanation, &x.Inactive, &x.TimeLimit}
}

// CreditOf returns the share of the way from low to high at which a score lies.
func CreditOf(score, low, high float64) (float64, error) {
	if !(low < high && low <= score && score <= high) || math.IsInf(high-low, 0) {
		return 0, fmt.Errorf("the score %g is not on a scale from %g to %g", score, low, high)
	}
	return (score - low) / (high - low), nil
}
