package metrics

import (
	"encoding/json"
	"math"
)

// A Value is a metric that may be undefined: NaN in Go, and null in JSON.
type Value float64

// Defined reports whether v is a finite number.
func (v Value) Defined() bool { return !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0) }

// MarshalJSON writes an undefined value as null.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON reads null as NaN.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value(math.NaN())
	return json.Unmarshal(data, (*float64)(v))
}
