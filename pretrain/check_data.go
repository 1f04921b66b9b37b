package pretrain

import (
	"errors"
	"fmt"
	"math"
)

func finite(x float64) bool  { return !math.IsNaN(x) && !math.IsInf(x, 0) }
func isShare(x float64) bool { return x >= 0 && x <= 1 }

// Check reports the first thing that is wrong with the schema.
func (s Schema) Check() error {
	if err := s.check(); err != nil {
		return fmt.Errorf("schema: %w", err)
	}
	return nil
}

func (s Schema) check() error {
	switch {
	case s.Modality > Text:
		return fmt.Errorf("its modality is %v", s.Modality)
	case s.MaxLength < 1:
		return fmt.Errorf("its longest sequence is %d positions", s.MaxLength)
	case !finite(s.Span) || s.Span < 0 || s.Span > 0 && s.Modality == Text:
		return fmt.Errorf("its span is %v", s.Span)
	case len(s.Features) == 0:
		return errors.New("it has no features")
	}
	for i, f := range s.Features {
		switch {
		case f.Name == "":
			return fmt.Errorf("feature %d has no name", i)
		case s.Index(f.Name) != i:
			return fmt.Errorf("two features are named %q", f.Name)
		case f.Kind > Continuous:
			return fmt.Errorf("feature %q: its kind is %v", f.Name, f.Kind)
		case f.Kind == Categorical && (f.Size < 1 || f.Size > math.MaxInt32):
			return fmt.Errorf("feature %q is categorical with %d values", f.Name, f.Size)
		}
	}
	if s.Modality == Log {
		if len(s.Continues)+len(s.Special) > 0 {
			return errors.New("a log has no word pieces or special tokens")
		}
		return nil
	}
	token := s.Features[0]
	switch {
	case len(s.Features) != 1 || token.Name != Token || token.Kind != Categorical:
		return fmt.Errorf("text has one feature, the categorical %q", Token)
	case len(s.Continues) != 0 && len(s.Continues) != token.Size:
		return fmt.Errorf("%d tokens are marked as continuing a word or not, of %d", len(s.Continues), token.Size)
	case len(s.Special) >= token.Size:
		return errors.New("every token is special")
	}
	if err := checkBelow("special token", s.Special, token.Size); err != nil {
		return err
	}
	return checkIncreasing("special tokens", s.Special)
}

// Check reports the first thing that is wrong with the batch, for a schema that
// has passed its own Check. A batch of no sequences may be the zero value.
func (b Batch) Check(s Schema) error {
	if err := b.check(s); err != nil {
		return fmt.Errorf("batch: %w", err)
	}
	return nil
}

func (b Batch) check(s Schema) error {
	if len(b.Seeds) != b.Len() {
		return fmt.Errorf("%d seeds for %d sequences", len(b.Seeds), b.Len())
	}
	if hasTimes := len(b.Times)+len(b.Ends) > 0; hasTimes && (len(b.Times) != b.Positions() || len(b.Ends) != b.Len()) {
		return fmt.Errorf("%d times and %d ends for %d positions in %d sequences",
			len(b.Times), len(b.Ends), b.Positions(), b.Len())
	}
	if len(b.Offsets)+len(b.Columns) == 0 {
		return nil
	}
	if err := b.checkLayout(s); err != nil {
		return err
	}
	for i, f := range s.Features {
		if err := b.Columns[i].check(f, b.Positions(), Unknown); err != nil {
			return fmt.Errorf("feature %q: %w", f.Name, err)
		}
	}
	return nil
}

// checkLayout checks the offsets and the number of columns.
func (s Sequences) checkLayout(schema Schema) error {
	switch {
	case len(s.Offsets) == 0:
		return errors.New("no offsets; they start at 0 even when there is no sequence, as in Schema.Empty")
	case s.Offsets[0] != 0:
		return fmt.Errorf("the offsets start at %d, not 0", s.Offsets[0])
	case len(s.Columns) != len(schema.Features):
		return fmt.Errorf("%d columns for the schema's %d features", len(s.Columns), len(schema.Features))
	}
	for i := range s.Len() {
		start, end := s.Span(i)
		if end < start {
			return fmt.Errorf("sequence %d: the offsets fall from %d to %d", i, start, end)
		}
		if end-start > schema.MaxLength {
			return fmt.Errorf("sequence %d has %d positions; the most is %d", i, end-start, schema.MaxLength)
		}
	}
	return nil
}

// check checks a column of n positions whose states go up to last. Ids and numbers
// must be in range whatever their state, so that nothing that copies a whole
// column to a device meets a bad index or a NaN.
func (c Column) check(f Feature, n int, last State) error {
	ids, values := n, 0
	if f.Kind == Continuous {
		ids, values = 0, n
	}
	if len(c.States) != n || len(c.IDs) != ids || len(c.Values) != values {
		return fmt.Errorf("wrong shape: %d states, %d ids and %d values; want %d, %d and %d",
			len(c.States), len(c.IDs), len(c.Values), n, ids, values)
	}
	for i, state := range c.States {
		if state > last {
			return fmt.Errorf("the state at index %d can't be %v", i, state)
		}
	}
	if err := checkBelow("id", c.IDs, f.Size); err != nil {
		return err
	}
	return checkWithin("value", c.Values, 0, 1)
}

func checkBelow(what string, xs []int32, limit int) error {
	for i, x := range xs {
		if x < 0 || int(x) >= limit {
			return fmt.Errorf("%s %d at index %d is out of range [0, %d)", what, x, i, limit)
		}
	}
	return nil
}

func checkIncreasing(what string, xs []int32) error {
	for i := 1; i < len(xs); i++ {
		if xs[i] <= xs[i-1] {
			return fmt.Errorf("the %s must increase, but %d follows %d", what, xs[i], xs[i-1])
		}
	}
	return nil
}

func checkWithin(what string, xs []float32, low, high float32) error {
	for i, x := range xs {
		switch {
		case x >= low && x <= high:
		case !finite(float64(x)):
			return fmt.Errorf("the %s at index %d is %v", what, i, x)
		case x < low:
			return fmt.Errorf("%s %v at index %d is below %v", what, x, i, low)
		default:
			return fmt.Errorf("%s %v at index %d is above %v", what, x, i, high)
		}
	}
	return nil
}
