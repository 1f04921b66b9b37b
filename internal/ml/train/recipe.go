package train

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/folder"

	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// recipeFile holds the [schedule.Recipe] with which a folder of checkpoints was begun. The first release wrote none.
const recipeFile = "recipe"

// begunEarlier reports whether dir has checkpoints, and was begun under an earlier recipe.
func begunEarlier(dir string) (bool, error) {
	precision, err := resumedPrecision(dir)
	if precision == "" {
		return false, err
	}
	recorded, err := os.ReadFile(filepath.Join(dir, recipeFile))
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return string(recorded) != strconv.Itoa(schedule.Recipe), err
}

// recordRecipe marks a folder of checkpoints as begun under this recipe, unless it was begun earlier.
func (s *Session) recordRecipe() error {
	if s.earlierRecipe || s.recipeRecorded {
		return nil
	}
	s.recipeRecorded = true
	return folder.WriteAtomically(filepath.Join(s.root, recipeFile), []byte(strconv.Itoa(schedule.Recipe)), 0o644)
}
