package train

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/training"
)

const defaultRankTimeout = 10 * time.Minute

// launched is the group that the environment describes. A process joins it once.
var launched struct {
	sync.Mutex
	group *torch.Group
}

// Join returns the device to train on. It returns the group too, if the options allow one and a launcher started
// several processes.
func Join(o training.Options) (torch.Device, *torch.Group, error) {
	if !o.Distributed || cmp.Or(os.Getenv("WORLD_SIZE"), "1") == "1" {
		device, err := torch.ParseDevice(o.Device)
		return device, nil, err
	}
	r, err := rendezvous(cmp.Or(o.RankTimeout, defaultRankTimeout))
	if err != nil {
		return torch.CPU, nil, err
	}
	device, err := torch.ParseDevice(rankDevice(o.Device))
	if err != nil {
		return device, nil, err
	}

	launched.Lock()
	defer launched.Unlock()
	if launched.group != nil {
		return device, launched.group, nil
	}
	err = torch.Do(func() error {
		launched.group = r.Open().Join(device)
		return nil
	})
	if err != nil {
		return device, nil, fmt.Errorf("rank %d of %d could not join the others at %s:%d within %s: %w",
			r.Rank, r.Size, r.Host, r.Port, r.Timeout, err)
	}
	if device != torch.CPU && !launched.group.UsesNCCL() && o.Logger != nil {
		o.Logger.Warn("edscore was built without the headers of NCCL and CUDA, so gradients travel through the host; " +
			"set CUDA_HOME and build again")
	}
	return device, launched.group, nil
}

// rankDevice gives each rank on a machine a GPU of its own, unless the name picks one.
func rankDevice(name string) string {
	automatic := name == "" || name == training.DeviceAuto
	if name == training.DeviceCUDA || (automatic && torch.GPUs() > 0) {
		return training.DeviceCUDA + ":" + cmp.Or(os.Getenv("LOCAL_RANK"), "0")
	}
	return name
}

// rendezvous reads where the ranks meet from the variables that torchrun sets.
func rendezvous(timeout time.Duration) (torch.Rendezvous, error) {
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
		return torch.Rendezvous{}, fmt.Errorf("%w; %s", err, advice)
	}
	if timeout < 0 {
		return torch.Rendezvous{}, fmt.Errorf("the timeout for other ranks is %s; it must be positive", timeout)
	}
	return torch.Rendezvous{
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
