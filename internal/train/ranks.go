package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/nn"
	"github.com/edscore-go/edscore/internal/torch"
	"github.com/edscore-go/edscore/internal/weights"
)

// Every rank makes each whole batch, trains on its share, and so holds the same weights.
// Rank 0 alone keeps checkpoints, and decides whatever rounding could make the ranks differ on.

var errRankLost = errors.New("another rank has ended or is not answering; start them all again to resume")

// Rank is a process's place among those that train together. The zero value is a process alone.
type Rank struct{ Index, Others int }

// Share deals n things among the ranks by their length, longest first, and returns this rank's in order.
func (r Rank) Share(n int, length func(i int) int) (mine []int) {
	order, loads := make([]int, n), make([]int, r.Others+1)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		if loads[lightest] += length(i); lightest == r.Index {
			mine = append(mine, i)
		}
	}
	slices.Sort(mine)
	return mine
}

// together runs f, which talks to the other ranks, if there are any.
func (s *Session) together(f func(*torch.Group)) error {
	if s.group == nil {
		return nil
	}
	if err := torch.Do(func() error { f(s.group); return nil }); err != nil {
		return fmt.Errorf("%w (%w)", errRankLost, err)
	}
	return nil
}

// agree refuses a job that is not the same on every rank.
func (s *Session) agree(job Job) error {
	differs := make([]float64, s.Rank.Others+1)
	err := s.together(func(g *torch.Group) {
		if mine := job.Key + s.options.Precision; string(torch.Broadcast(g, []byte(mine))) != mine {
			differs[g.Rank] = 1
		}
		g.Sum(differs)
	})
	if rank := slices.Index(differs, 1); err == nil && rank >= 0 {
		return fmt.Errorf("%s: rank %d has other data or settings than rank 0; give every rank the same files and command", job.Name, rank)
	}
	return err
}

// load gives every rank the checkpoint that rank 0 reads, so that they need share no disk. It returns nil if there is none.
func (s *Session) load(key string, state any) (arrays nn.Arrays, err error) {
	if s.Rank.Index == 0 {
		if arrays, err = s.read(key, state); err != nil {
			return nil, err
		}
	}
	err = s.together(func(g *torch.Group) {
		header := struct {
			State  any
			Shapes map[string][]int64
		}{state, map[string][]int64{}}
		for name, array := range arrays {
			header.Shapes[name] = array.Shape
		}
		encoded, err := json.Marshal(header)
		if err := errors.Join(err, json.Unmarshal(torch.Broadcast(g, encoded), &header)); err != nil {
			torch.Fail("%w", err)
		}
		if arrays == nil && len(header.Shapes) > 0 {
			arrays = nn.Arrays{}
		}
		for _, name := range slices.Sorted(maps.Keys(header.Shapes)) {
			arrays[name] = weights.Array{Shape: header.Shapes[name], Data: torch.Broadcast(g, arrays[name].Data)}
		}
	})
	if err != nil {
		return nil, err
	}
	return arrays, nil
}

// pace adds up where the time of the steps went.
type pace struct{ steps, waiting, summing time.Duration }

func (p pace) String() string {
	return fmt.Sprintf("summing gradients took %.1f%% of the steps' time, and waiting for slower ranks %.1f%%",
		100*p.summing.Seconds()/p.steps.Seconds(), 100*p.waiting.Seconds()/p.steps.Seconds())
}

// sum adds up the ranks' gradients and losses, and returns the loss and the tokens of each rank.
func (t *trainer) sum(loss torch.Tensor, tokens int) (total torch.Tensor, byRank []float64, err error) {
	if t.session.group == nil {
		return loss, []float64{float64(tokens)}, nil
	}
	var summed float64
	err = t.session.together(func(g *torch.Group) {
		// A weight that no rank has a gradient for is left out, as in one process.
		slots := t.adam.slots
		values := make([]float64, len(slots)+g.Size+1)
		for i, s := range slots {
			if s.Grad().Defined() {
				values[i] = 1
			}
		}
		values[len(slots)+g.Rank], values[len(values)-1] = float64(tokens), loss.Item()
		began := time.Now()
		g.Sum(values)
		met := time.Now()
		var moved []torch.Tensor
		for i, s := range slots {
			if values[i] > 0 {
				moved = append(moved, s.Tensor)
			}
		}
		g.SumGradients(moved)
		t.pace.waiting, t.pace.summing = t.pace.waiting+met.Sub(began), t.pace.summing+time.Since(met)
		byRank, summed = values[len(slots):len(values)-1], values[len(values)-1]
	})
	return t.Params.Device.Floats([]float32{float32(summed)}), byRank, err
}
