package train

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/panics"
)

// Every rank makes each whole batch, trains on its share, and so holds the same weights.
// Rank 0 alone keeps checkpoints, and decides whatever rounding could make the ranks differ on.

var errRankLost = errors.New("another rank has ended or is not answering; start them all again to resume")

// Rank is a process's place among those that train together. The zero value is a process alone.
type Rank struct {
	Index int
	// WorldSize is the number of processes. Zero means one.
	WorldSize int
}

func (r Rank) size() int { return max(1, r.WorldSize) }

// Share deals n things among the ranks by their length, longest first, and returns this rank's in order.
func (r Rank) Share(n int, length func(i int) int) (mine []int) {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	loads := make([]int, r.size())
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += length(i)
		if lightest == r.Index {
			mine = append(mine, i)
		}
	}
	slices.Sort(mine)
	return mine
}

// together runs f, which talks to the other ranks, if there are any.
func (s *Session) together(f func(ml.Group)) error {
	if s.group == nil {
		return nil
	}
	err := panics.Catch(func() error {
		f(s.group)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w (%w)", errRankLost, err)
	}
	return nil
}

// total returns the sum of every rank's x.
func (s *Session) total(x float64) (float64, error) {
	sum := []float64{x}
	err := s.together(func(g ml.Group) { g.Sum(sum) })
	return sum[0], err
}

// agree refuses a job that is not the same on every rank. A rank that was given no precision takes rank 0's.
func (s *Session) agree(job Job) error {
	differs := make([]float64, s.Rank.size())
	err := s.together(func(g ml.Group) {
		key := string(g.Broadcast([]byte(job.Key)))
		precision := string(g.Broadcast([]byte(s.precision)))
		if Automatic(s.options.Precision) {
			s.precision = precision
		}
		if key != job.Key || precision != s.precision {
			differs[g.Rank()] = 1
		}
		g.Sum(differs)
	})
	if err != nil {
		return err
	}
	if rank := slices.Index(differs, 1); rank >= 0 {
		return fmt.Errorf("%s: rank %d has other data or settings than rank 0; "+
			"give every rank the same files and command", job.Name, rank)
	}
	return nil
}

// holds reports to every rank whether rank 0 has a checkpoint under the key.
func (s *Session) holds(key string) (bool, error) {
	_, names, err := s.checkpoints(key)
	if err != nil {
		return false, err
	}
	found, err := s.total(float64(len(names))) // the other ranks keep none
	return found > 0, err
}

// load gives every rank the checkpoint that rank 0 reads, so that they need share no disk.
// It returns nil if there is none.
func (s *Session) load(key string, state any) (nn.Arrays, error) {
	var arrays nn.Arrays
	if s.Rank.Index == 0 {
		var err error
		arrays, err = s.read(key, state)
		if err != nil {
			return nil, err
		}
	}
	err := s.together(func(g ml.Group) { arrays = broadcastCheckpoint(g, arrays, state) })
	if err != nil {
		return nil, err
	}
	return arrays, nil
}

// broadcastCheckpoint returns rank 0's arrays, and overwrites what state points to with rank 0's.
func broadcastCheckpoint(g ml.Group, arrays nn.Arrays, state any) nn.Arrays {
	header := struct {
		State  any
		Shapes map[string][]int64
	}{State: state, Shapes: map[string][]int64{}}
	for name, array := range arrays {
		header.Shapes[name] = array.Shape
	}
	encoded, encodeErr := json.Marshal(header)
	decodeErr := json.Unmarshal(g.Broadcast(encoded), &header)
	if err := errors.Join(encodeErr, decodeErr); err != nil {
		panics.Fail("%w", err)
	}
	if len(header.Shapes) == 0 {
		return nil
	}
	received := nn.Arrays{}
	for _, name := range slices.Sorted(maps.Keys(header.Shapes)) {
		received[name] = weights.Array{Shape: header.Shapes[name], Data: broadcastFloats(g, arrays[name].Data)}
	}
	return received
}

func broadcastFloats(g ml.Group, values []float32) []float32 {
	data, encodeErr := binary.Append(nil, binary.LittleEndian, values)
	data = g.Broadcast(data)
	if g.Rank() > 0 {
		values = make([]float32, len(data)/binary.Size(float32(0)))
	}
	_, decodeErr := binary.Decode(data, binary.LittleEndian, values)
	if err := errors.Join(encodeErr, decodeErr); err != nil {
		panics.Fail("%w", err)
	}
	return values
}
