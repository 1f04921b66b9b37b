package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/weights"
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

// total returns the sum of every rank's x.
func (s *Session) total(x float64) (float64, error) {
	sum := []float64{x}
	err := s.together(func(g *torch.Group) { g.Sum(sum) })
	return sum[0], err
}

// agree refuses a job that is not the same on every rank. A rank that was given no precision takes rank 0's.
func (s *Session) agree(job Job) error {
	differs := make([]float64, s.Rank.Others+1)
	err := s.together(func(g *torch.Group) {
		key, precision := string(torch.Broadcast(g, []byte(job.Key))), string(torch.Broadcast(g, []byte(s.precision)))
		if Automatic(s.options.Precision) {
			s.precision = precision
		}
		if key != job.Key || precision != s.precision {
			differs[g.Rank] = 1
		}
		g.Sum(differs)
	})
	if rank := slices.Index(differs, 1); err == nil && rank >= 0 {
		return fmt.Errorf("%s: rank %d has other data or settings than rank 0; give every rank the same files and command", job.Name, rank)
	}
	return err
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
			ml.Fail("%w", err)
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

// pace adds up where the time of the steps went, and the shares of their gradients that were sent early.
type pace struct {
	steps, summing time.Duration
	sums           int
	early          float64
}

func (p pace) String() string {
	return fmt.Sprintf("summing gradients took %.1f%% of the steps' time, with the wait for slower ranks; %.0f%% of them were sent during the backward pass",
		100*p.summing.Seconds()/p.steps.Seconds(), 100*p.early/float64(p.sums))
}

// rankSum adds up one step over the ranks. In a process alone, gradients is nil.
type rankSum struct {
	*trainer
	gradients *torch.GradientSum
}

func (t *trainer) beginSum() rankSum {
	if t.session.group == nil {
		return rankSum{trainer: t}
	}
	return rankSum{t, t.session.group.BeginSum(t.adam.trained())}
}

// watch has the step's last backward pass send gradients as it makes them.
func (s rankSum) watch(loss torch.Tensor) {
	if s.gradients != nil {
		s.gradients.Watch(loss)
	}
}

// finish puts the sums in place of the gradients and the loss, and adds to each rank's count of tokens.
func (s rankSum) finish(ctx context.Context, loss torch.Tensor, tokens int) error {
	byRank := make([]float64, s.session.Rank.Others+1)
	byRank[s.session.Rank.Index] = float64(tokens)
	err := s.session.together(func(*torch.Group) {
		began := time.Now()
		s.pace.early += s.gradients.Finish(loss, byRank)
		s.pace.summing += time.Since(began)
		s.pace.sums++
	})
	if err != nil {
		return errors.Join(ctx.Err(), err)
	}
	s.Tokens = append(s.Tokens, make([]int64, max(0, len(byRank)-len(s.Tokens)))...)
	for rank, n := range byRank {
		s.Tokens[rank] += int64(n)
	}
	return nil
}

func (s rankSum) free() {
	if s.gradients != nil {
		s.gradients.Free()
	}
}
