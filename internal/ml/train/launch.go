package train

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/training"
)

const defaultRankTimeout = 10 * time.Minute

// launched is the group that the environment describes. A process joins it once.
var launched struct {
	sync.Mutex
	group ml.Group
}

// Join returns the processor to train on. It returns the group too, if the options allow one and a launcher started
// several processes.
func Join(o training.Options) (devices.Processor, ml.Group, error) {
	if !o.Distributed || cmp.Or(os.Getenv("WORLD_SIZE"), "1") == "1" {
		processor, err := devices.Find(o.Device)
		return processor, nil, err
	}
	r, err := rendezvous(cmp.Or(o.RankTimeout, defaultRankTimeout))
	if err != nil {
		return nil, nil, err
	}
	processor, err := devices.Find(rankDevice(o.Device))
	if err != nil {
		return nil, nil, err
	}

	launched.Lock()
	defer launched.Unlock()
	if launched.group != nil {
		return processor, launched.group, nil
	}
	group, warning, err := devices.Join(r, processor)
	if errors.Is(err, devices.ErrNoLibtorch) {
		return nil, nil, fmt.Errorf("WORLD_SIZE is %d, but several processes can't train together: %w", r.Size, err)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("rank %d of %d could not join the others at %s:%d within %s: %w",
			r.Rank, r.Size, r.Host, r.Port, r.Timeout, err)
	}
	if warning != "" && o.Logger != nil {
		o.Logger.Warn(warning)
	}
	launched.group = group
	return processor, group, nil
}

// rankDevice gives each rank on a machine a GPU of its own, unless the name picks one.
func rankDevice(name string) string {
	automatic := name == "" || name == training.DeviceAuto
	if name == training.DeviceCUDA || (automatic && devices.GPUs() > 0) {
		return training.DeviceCUDA + ":" + cmp.Or(os.Getenv("LOCAL_RANK"), "0")
	}
	return name
}

// rendezvous reads where the ranks meet from the variables that torchrun sets.
func rendezvous(timeout time.Duration) (ml.Rendezvous, error) {
	size, sizeErr := numberFromEnv("WORLD_SIZE", 1, 1<<16)
	rank, rankErr := numberFromEnv("RANK", 0, size-1)
	port, portErr := numberFromEnv("MASTER_PORT", 1, 65535)
	host := os.Getenv("MASTER_ADDR")
	err := cmp.Or(sizeErr, rankErr, portErr)
	if err == nil && host == "" {
		err = errors.New("MASTER_ADDR is not set")
	}
	if err != nil {
		const advice = "a launcher must set RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT"
		return ml.Rendezvous{}, fmt.Errorf("%w; %s", err, advice)
	}
	if timeout < 0 {
		return ml.Rendezvous{}, fmt.Errorf("the timeout for other ranks is %s; it must be positive", timeout)
	}
	return ml.Rendezvous{
		Host:    host,
		Port:    port,
		Rank:    rank,
		Size:    size,
		Timeout: timeout,
		// torchrun runs the store itself, and keeps it when it restarts the ranks.
		Serve: rank == 0 && os.Getenv("TORCHELASTIC_USE_AGENT_STORE") != "True",
	}, nil
}

func numberFromEnv(name string, least, most int) (int, error) {
	n, err := strconv.Atoi(os.Getenv(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s is %q, not a number from %d to %d", name, os.Getenv(name), least, most)
	}
	return n, nil
}
