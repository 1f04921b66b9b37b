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

// Join returns the device to train on, and the group if the options allow one and a launcher started several processes.
func Join(o training.Options) (device torch.Device, group *torch.Group, err error) {
	if !o.Distributed || cmp.Or(os.Getenv("WORLD_SIZE"), "1") == "1" {
		device, err = torch.ParseDevice(o.Device)
		return device, nil, err
	}
	r, err := rendezvous(cmp.Or(o.RankTimeout, defaultRankTimeout))
	if err != nil {
		return device, nil, err
	}
	if o.Device == "cuda" || cmp.Or(o.Device, "auto") == "auto" && torch.GPUs() > 0 {
		o.Device = "cuda:" + cmp.Or(os.Getenv("LOCAL_RANK"), "0")
	}
	if device, err = torch.ParseDevice(o.Device); err != nil {
		return device, nil, err
	}
	launched.Lock()
	defer launched.Unlock()
	if launched.group == nil {
		if err := torch.Do(func() error { launched.group = r.Open().Join(device); return nil }); err != nil {
			return device, nil, fmt.Errorf("rank %d of %d could not join the others at %s:%d within %s: %w", r.Rank, r.Size, r.Host, r.Port, r.Timeout, err)
		}
		if device != torch.CPU && !launched.group.UsesNCCL() && o.Logger != nil {
			o.Logger.Warn("edscore was built without the headers of NCCL and CUDA, so gradients travel through the host; set CUDA_HOME and build again")
		}
	}
	return device, launched.group, nil
}

func rendezvous(timeout time.Duration) (r torch.Rendezvous, err error) {
	number := func(name string, least, most int) int {
		n, bad := strconv.Atoi(os.Getenv(name))
		if err == nil && (bad != nil || n < least || n > most) {
			err = fmt.Errorf("%s is %q, not a number from %d to %d", name, os.Getenv(name), least, most)
		}
		return n
	}
	r = torch.Rendezvous{Host: os.Getenv("MASTER_ADDR"), Size: number("WORLD_SIZE", 1, 1<<16), Timeout: timeout}
	r.Rank, r.Port = number("RANK", 0, r.Size-1), number("MASTER_PORT", 1, 65535)
	if err != nil || r.Host == "" {
		return r, fmt.Errorf("%w; a launcher must set RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT", cmp.Or(err, errNoAddress))
	}
	if timeout < 0 {
		return r, fmt.Errorf("the timeout for other ranks is %s; it must be positive", timeout)
	}
	// torchrun runs the store itself, and keeps it when it restarts the ranks.
	r.Serve = r.Rank == 0 && os.Getenv("TORCHELASTIC_USE_AGENT_STORE") != "True"
	return r, nil
}

var errNoAddress = errors.New("MASTER_ADDR is not set")
