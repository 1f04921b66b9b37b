package settings

import (
	"errors"
	"fmt"
)

// KeyError says what is wrong with one setting. Code that checks settings returns one, so that
// [Doc.Locate] can add the place where the setting was written.
type KeyError struct {
	// Key is the setting's dotted key, such as "finetune.steps" or "pretrain.0".
	Key string
	Err error
}

// Errorf returns a [KeyError] whose message is the key, a colon, and the formatted text.
func Errorf(key, format string, args ...any) error {
	return &KeyError{Key: key, Err: fmt.Errorf(format, args...)}
}

func (e *KeyError) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *KeyError) Unwrap() error { return e.Err }

// Locate puts a place before an error's message. That is the place of the setting if the error is or wraps a
// [KeyError], and otherwise the file's name. Locate returns nil for nil.
func (d *Doc) Locate(err error) error {
	if err == nil {
		return nil
	}
	place := d.root.where
	if keyErr, ok := errors.AsType[*KeyError](err); ok {
		place = d.Where(keyErr.Key)
	}
	return fmt.Errorf("%s: %w", place, err)
}
