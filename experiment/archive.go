package experiment

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// archive is the folder that keeps what one finished job gave, so that a later run need not do the job again.
// Only the program that wrote it ever reads it, so its layout may change freely.
type archive string

// What an archive holds. That of a first repeat also has a modelDir and a pretrainedDir, if the job made them.
const (
	archivedResult  = "result.gob"
	archivedJournal = "journal.json"
	// archivedChecksums is written last, and covers the other files.
	archivedChecksums = "checksums.json"
)

// products has the functions that write what a training made. Those for what it didn't make are nil.
type products struct {
	result            folder.Content
	model, pretrained func(dir string) error
}

func (a archive) path(name string) string { return filepath.Join(string(a), name) }

func (a archive) has(name string) bool { return exists(a.path(name)) }

// write replaces whatever the archive held.
func (a archive) write(made products, reported journal) error {
	if err := errors.Join(os.RemoveAll(string(a)), os.MkdirAll(string(a), 0o755)); err != nil {
		return err
	}
	for name, save := range map[string]func(string) error{modelDir: made.model, pretrainedDir: made.pretrained} {
		if save == nil {
			continue
		}
		if err := save(a.path(name)); err != nil {
			return err
		}
	}
	if err := writeFile(a.path(archivedResult), made.result); err != nil {
		return err
	}
	if err := writeJSON(a.path(archivedJournal), reported); err != nil {
		return err
	}
	sums, err := a.checksums()
	if err != nil {
		return err
	}
	return writeJSON(a.path(archivedChecksums), sums)
}

// finished reports whether the archive was written to its end.
func (a archive) finished() bool { return a.has(archivedChecksums) }

// intact reports whether a finished archive still holds just what was written.
func (a archive) intact() bool {
	var want map[string]string
	if err := a.readJSON(archivedChecksums, &want); err != nil {
		return false
	}
	got, err := a.checksums()
	return err == nil && maps.Equal(got, want)
}

func (a archive) checksums() (map[string]string, error) {
	fsys := os.DirFS(string(a))
	sums := map[string]string{}
	err := eachFile(fsys, func(name string) (err error) {
		if name != archivedChecksums {
			sums[name], err = folder.Checksum(fsys, name)
		}
		return err
	})
	return sums, err
}

func (a archive) readJSON(name string, value any) error {
	data, err := os.ReadFile(a.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// encodeResult returns a pipeline's result as an archive holds it, which is without its weights.
func encodeResult[Result any](result *Result) folder.Content {
	return func(w io.Writer) error { return gob.NewEncoder(w).Encode(result) }
}

// readResult reads what [encodeResult] wrote.
func readResult[Result any](a archive) (*Result, error) {
	file, err := os.Open(a.path(archivedResult))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	result := new(Result)
	return result, gob.NewDecoder(file).Decode(result)
}

// copyPretrained copies the archive's encoders, if it has any, into a folder. Other files there are left alone.
func (a archive) copyPretrained(to string) error {
	if !a.has(pretrainedDir) {
		return nil
	}
	fsys := os.DirFS(a.path(pretrainedDir))
	return eachFile(fsys, func(name string) error {
		path := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return writeFile(path, folder.CopyOf(fsys, name))
	})
}

// eachFile calls f with the name of every file at any depth.
func eachFile(fsys fs.FS, f func(name string) error) error {
	return fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return f(name)
	})
}
