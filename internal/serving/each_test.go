package serving

import (
	"fmt"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

func TestAPanicOnAnyGoroutineReachesTheCaller(t *testing.T) {
	err := panics.Catch(func() error {
		Each(1000, 4, func(int) { panic("a fault") })
		return nil
	})
	if !strings.Contains(fmt.Sprint(err), "a fault") {
		t.Errorf("got %v", err)
	}
}

func TestADeviceIsNeverIgnored(t *testing.T) {
	_, err := Settings{Device: "cuda"}.Load(func(ml.Device) error { return nil })
	if !strings.Contains(fmt.Sprint(err), `import _ "github.com/edscore-go/edscore/libtorch"`) {
		t.Errorf("got %v", err)
	}
}
