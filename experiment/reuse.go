package experiment

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// archivesDir is the folder, among a run's checkpoints, that has an [archive] for each job.
const archivesDir = "finished"

// programHash is the SHA-256 of the running program, or empty if that can't be read. Another build may fit other
// baselines or blends to the same networks, so it reuses the checkpoints and not the archives.
var programHash = sync.OnceValue(func() string {
	sum, err := folder.SHA256("/proc/self/exe") // which stays this program even if its file is replaced
	if err != nil {
		return ""
	}
	return sum
})

// planJobs lists every repeat of every arm, gives each its archive, and removes the archives that none has a use for.
func (r *run) planJobs(arms []*arm, record *record, here site) error {
	dir := filepath.Join(r.training.Dir, archivesDir)
	wanted := map[string]bool{}
	for i, a := range arms {
		for repeat := range a.repeats() {
			name := archiveName(record.arms[i], record.Precision, repeat)
			for wanted[name] { // two arms may have the same settings, and train at once
				name += "+"
			}
			wanted[name] = true
			r.jobs = append(r.jobs, &job{
				arm:     a,
				repeat:  repeat,
				archive: archive(filepath.Join(dir, name)),
				// The other ranks have no archives, and would wait for this one to take each step with them.
				mayReuse: here.worldSize == 1 && !a.hasUnhashedCode && programHash() != "",
			})
		}
	}
	return removeOthers(dir, wanted)
}

// archiveName changes with all that decides a job's results, and not with its arm's name or number of repeats.
func archiveName(id armIdentity, precision string, repeat int) string {
	settings := maps.Clone(id.settings)
	delete(settings, repeatsKey)
	key := jsonKey(programHash(), settings, id.inputs, id.plugins, id.bases, precision, repeat)
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x", sum[:10])
}

func removeOthers(dir string, wanted map[string]bool) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !wanted[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// canRecall reports whether a job's archive can stand for the job. It warns of one that is damaged.
func (r *run) canRecall(j *job) bool {
	if !j.mayReuse || !j.archive.finished() {
		return false
	}
	if !j.archive.intact() {
		r.options.Logger.Warn(fmt.Sprintf("%s is damaged; it is made again from the checkpoints", j.archive))
		return false
	}
	return true
}
