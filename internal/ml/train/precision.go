package train

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/training"
)

// Automatic reports whether a precision's name leaves the choice to edscore.
func Automatic(name string) bool { return name == "" || name == training.PrecisionAuto }

// CheckPrecision refuses a precision that training doesn't have.
func CheckPrecision(name string) error {
	if !Automatic(name) && name != training.PrecisionFP32 && name != training.PrecisionBF16 {
		return fmt.Errorf("precision %q is not fp32 or bf16, or auto", name)
	}
	return nil
}

// FastestPrecision returns the precision for a new run on the device.
func FastestPrecision(d devices.Processor) string {
	if d.HasBFloat16() {
		return training.PrecisionBF16
	}
	return training.PrecisionFP32
}

// checkpointDir returns where the checkpoints of a precision are kept, apart from those of the other.
func checkpointDir(dir, precision string) string {
	if precision == training.PrecisionBF16 {
		return filepath.Join(dir, training.PrecisionBF16)
	}
	return dir
}

// resumedPrecision returns that of the newest checkpoint in dir, and nothing if there is none.
func resumedPrecision(dir string) (precision string, err error) {
	var newest time.Time
	for _, candidate := range []string{training.PrecisionFP32, training.PrecisionBF16} {
		files := os.DirFS(checkpointDir(dir, candidate))
		names, err := fs.Glob(files, "*/"+checkpointPattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			info, err := fs.Stat(files, name)
			if errors.Is(err, fs.ErrNotExist) { // another session has just pruned it
				continue
			}
			if err != nil {
				return "", err
			}
			if precision == "" || info.ModTime().After(newest) {
				precision = candidate
				newest = info.ModTime()
			}
		}
	}
	return precision, nil
}
