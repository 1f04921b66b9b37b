package plugins

import (
	"strings"

	"github.com/edscore-go/edscore/pretrain"
)

// fault is something that a plugin did wrong.
type fault struct {
	path   string
	err    error
	stderr string
}

func (f *fault) Error() string {
	message := "plugin " + f.path + ": " + f.err.Error()
	if f.stderr == "" {
		return message
	}
	return message + "\nthe end of its stderr:\n    " + strings.ReplaceAll(f.stderr, "\n", "\n    ")
}

func (f *fault) Unwrap() []error { return []error{f.err, pretrain.ErrFault} }
