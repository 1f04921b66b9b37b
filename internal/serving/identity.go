package serving

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// The kinds of model, as a manifest names them.
const (
	KindAnswers = "sciedbert"
	KindLogs    = "dpa"
	// KindLogEncoder is a pre-trained encoder of logs, which predicts nothing.
	KindLogEncoder = "dpa encoder"
)

// Identity tells one saved model from another.
type Identity struct {
	Kind string `json:"kind"`
	// Version is from [folder.VersionOf].
	Version string `json:"-"`
}

// Identify reads the identity of the model in a folder, without loading it.
func Identify(dir string) (Identity, error) {
	id, err := identify(dir)
	if err == nil && id.Kind != KindAnswers && id.Kind != KindLogs {
		return Identity{}, fmt.Errorf("%s: this is a %q, which can't score or predict; use the model/ folder of a run",
			dir, id.Kind)
	}
	return id, err
}

// KindOf returns the kind that a folder's manifest names. It is empty if there is none that can be read.
func KindOf(dir string) string {
	id, _ := identify(dir)
	return id.Kind
}

func identify(dir string) (Identity, error) {
	manifest, err := os.ReadFile(filepath.Join(dir, folder.Manifest))
	if err != nil {
		return Identity{}, fmt.Errorf("%s: not a model, which is the model/ folder of a run: %w", dir, err)
	}
	id := Identity{Version: folder.VersionOf(manifest)}
	if err := json.Unmarshal(manifest, &id); err != nil {
		return Identity{}, fmt.Errorf("%s: %s is damaged: %w", dir, folder.Manifest, err)
	}
	return id, nil
}
