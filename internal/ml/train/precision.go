package train

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// The precisions of training.
const (
	float32Precision  = "fp32"
	bfloat16Precision = "bf16"
)

// Automatic reports whether a precision's name leaves the choice to edscore.
func Automatic(name string) bool { return name == "" || name == "auto" }

// CheckPrecision refuses a precision that training doesn't have.
func CheckPrecision(name string) error {
	if !Automatic(name) && name != float32Precision && name != bfloat16Precision {
		return fmt.Errorf("precision %q is not fp32 or bf16, or auto", name)
	}
	return nil
}

// FastestPrecision returns the precision for a new run on the device.
func FastestPrecision(d torch.Device) string {
	if d.HasBFloat16() {
		return bfloat16Precision
	}
	return float32Precision
}

// checkpointDir returns where the checkpoints of a precision are kept, apart from those of the other.
func checkpointDir(dir, precision string) string {
	if precision == bfloat16Precision {
		return filepath.Join(dir, bfloat16Precision)
	}
	return dir
}

// resumedPrecision returns that of the newest checkpoint in dir, and nothing if there is none.
func resumedPrecision(dir string) (precision string, err error) {
	var newest time.Time
	for _, candidate := range []string{float32Precision, bfloat16Precision} {
		files := os.DirFS(checkpointDir(dir, candidate))
		names, err := fs.Glob(files, "*/"+checkpointPattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			info, err := fs.Stat(files, name)
			if err != nil {
				return "", err
			}
			if precision == "" || info.ModTime().After(newest) {
				precision, newest = candidate, info.ModTime()
			}
		}
	}
	return precision, nil
}
