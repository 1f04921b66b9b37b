package torch

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"crypto/rand"
	"fmt"
	"time"
	"unsafe"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// Rendezvous is where the processes of a group find each other.
type Rendezvous ml.Rendezvous

// Store is c10d's table of strings, through which processes meet. It lasts as long as this process does.
type Store struct {
	Rendezvous
	c unsafe.Pointer
}

// Open connects to the store, or starts it. It must be called inside [Do].
func (r Rendezvous) Open() Store {
	host := C.CString(r.Host)
	defer C.free(unsafe.Pointer(host))
	c := C.ed_open_store(host, C.int(r.Port), C.int(flag(r.Serve)), C.int64_t(r.Timeout.Milliseconds()))
	check()
	return Store{r, c}
}

// Join waits for all the processes. The group lasts as long as this one does.
func (s Store) Join(d Device) *Group {
	prefix := C.CString("edscore/" + s.meet())
	defer C.free(unsafe.Pointer(prefix))
	c := C.ed_join(s.c, prefix, C.int(s.Rank), C.int(s.Size), C.int64_t(s.Timeout.Milliseconds()), C.int(d.index()))
	check()
	return &Group{s.Rank, s.Size, c}
}

// meet returns a name for this attempt at training, on which all the processes agree.
//
// torchrun keeps the store when it restarts them, so it may hold any key of an earlier attempt, and its count of
// restarts differs between machines. So every process makes up a new name. Each of the others posts its own, and
// rank 0 answers under that name with the attempt's. A stale post is answered in vain, until a live one replaces it.
func (s Store) meet() string {
	mine, deadline := rand.Text(), time.Now().Add(s.Timeout)
	pause := func(awaited int) {
		if time.Now().After(deadline) {
			panics.Fail("rank %d did not come", awaited)
		}
		time.Sleep(10 * time.Millisecond)
	}
	if s.Rank > 0 {
		s.set(fmt.Sprint("post/", s.Rank), mine)
		for s.get("answer/"+mine) == "" {
			pause(0)
		}
		attempt := s.get("answer/" + mine)
		s.set(fmt.Sprint(attempt, "/here/", s.Rank), "yes")
		return attempt
	}
	for {
		missing := 0
		for rank := s.Size - 1; rank > 0; rank-- {
			if s.get(fmt.Sprint(mine, "/here/", rank)) != "" {
				continue
			}
			missing = rank
			if theirs := s.get(fmt.Sprint("post/", rank)); theirs != "" {
				s.set("answer/"+theirs, mine)
			}
		}
		if missing == 0 {
			return mine
		}
		pause(missing)
	}
}

func (s Store) set(key, value string) {
	k, v := C.CString("edscore/"+key), C.CString(value)
	defer C.free(unsafe.Pointer(k))
	defer C.free(unsafe.Pointer(v))
	C.ed_store_set(s.c, k, v)
	check()
}

// get returns nothing for a key that has not been set.
func (s Store) get(key string) string {
	k := C.CString("edscore/" + key)
	defer C.free(unsafe.Pointer(k))
	value := C.ed_store_get(s.c, k)
	defer C.free(unsafe.Pointer(value))
	check()
	return C.GoString(value)
}
