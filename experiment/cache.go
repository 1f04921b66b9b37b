package experiment

import "encoding/json"

// cache holds values that arms share. It is filled before training starts, so it needs no lock. The zero value is
// ready to use.
type cache[T any] struct{ values map[string]T }

// get calls read only the first time that it is asked for a key.
func (c *cache[T]) get(key string, read func() (T, error)) (T, error) {
	if value, ok := c.values[key]; ok {
		return value, nil
	}
	value, err := read()
	if err != nil {
		return value, err
	}
	if c.values == nil {
		c.values = map[string]T{}
	}
	c.values[key] = value
	return value, nil
}

// jsonKey makes a map's key from settings, which always encode since they were decoded.
func jsonKey(values ...any) string {
	encoded, _ := json.Marshal(values)
	return string(encoded)
}
