package train

import (
	"context"
	"path/filepath"
	"sync"
)

// running maps the folder of each job that this process is running to a channel that is closed when the job ends.
var running sync.Map

// lock waits until no other session of this process is running the job with this key in the same folder.
func (s *Session) lock(ctx context.Context, key string) (unlock func(), err error) {
	dir, err := filepath.Abs(filepath.Join(s.dir, key))
	if err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	for {
		other, taken := running.LoadOrStore(dir, ended)
		if !taken {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		running.Delete(dir)
		close(ended)
	}, nil
}
