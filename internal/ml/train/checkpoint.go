package train

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// A checkpoint is KEY/STEP-CHECKSUM.safetensors, with its state as JSON in the metadata.
const (
	checkpointFormat  = "1"
	checkpointSuffix  = ".safetensors"
	checkpointPattern = "*-*" + checkpointSuffix
	partialName       = "partial"
)

// save writes a checkpoint under its final name only once it is whole, and keeps the one before it.
func (s *Session) save(key string, step int, arrays nn.Arrays, state any) (err error) {
	dir := filepath.Join(s.dir, key)
	partial := filepath.Join(dir, partialName)
	defer func() {
		if err != nil {
			err = fmt.Errorf("saving a checkpoint (the last one is intact): %w", err)
			_ = os.Remove(partial) // it may never have been made
		}
	}()
	encoded, err := json.Marshal(state)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := s.recordRecipe(); err != nil {
		return err
	}
	sum, err := folder.WriteFile(partial, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		metadata := map[string]string{"checkpoint": checkpointFormat, "state": string(encoded)}
		return errors.Join(weights.Write(buffered, arrays, metadata), buffered.Flush())
	})
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%09d-%s%s", step, sum, checkpointSuffix)
	if err := os.Rename(partial, filepath.Join(dir, name)); err != nil {
		return err
	}
	return s.prune(key, 2)
}

// checkpoints lists a job's files, latest first.
func (s *Session) checkpoints(key string) (dir string, names []string, err error) {
	dir = filepath.Join(s.dir, key)
	names, err = fs.Glob(os.DirFS(dir), checkpointPattern)
	slices.Reverse(names)
	return dir, names, err
}

func (s *Session) prune(key string, keep int) error {
	dir, names, err := s.checkpoints(key)
	for _, name := range names[min(keep, len(names)):] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}

// read reads the latest checkpoint that isn't damaged. It returns nil if there is none.
func (s *Session) read(key string, state any) (nn.Arrays, error) {
	dir, names, err := s.checkpoints(key)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		sum, err := folder.Checksum(os.DirFS(dir), name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		if !strings.HasSuffix(name, sum+checkpointSuffix) {
			s.Log.Warn(fmt.Sprintf("checkpoint %s is damaged; going back to the one before it, or to the start", path))
			if err := os.Rename(path, path+".damaged"); err != nil {
				return nil, err
			}
			continue
		}
		arrays, metadata, err := weights.Read(os.DirFS(dir), name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		if format := metadata["checkpoint"]; format != checkpointFormat {
			return nil, fmt.Errorf("%s has checkpoint format %q, which needs a later edscore", path, format)
		}
		if err := json.Unmarshal([]byte(metadata["state"]), state); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return arrays, nil
	}
	return nil, nil
}
