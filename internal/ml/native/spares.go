package native

import (
	"sync"
	"time"
)

// idleTime is how long a device keeps the memory of its activations after its last call.
const idleTime = 5 * time.Second

// spares keeps the back ends that no call is using. Its zero value is ready.
type spares struct {
	mutex sync.Mutex
	idle  []*backend
	timer *time.Timer
}

// take returns the back end that was used last, whose memory may still be in the cache, or nil.
func (s *spares) take() *backend {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.idle) == 0 {
		return nil
	}
	b := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return b
}

func (s *spares) put(b *backend) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, b)
	if s.timer == nil {
		s.timer = time.AfterFunc(idleTime, s.free)
	} else {
		s.timer.Reset(idleTime)
	}
}

func (s *spares) free() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, b := range s.idle {
		b.arena.mapped.freeAll()
	}
	s.idle = nil
}
