package store

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRowsComeBackByGroupWhateverTheirOrder(t *testing.T) {
	defer func(n int) { blockRows = n }(blockRows)
	blockRows = 64
	rng := rand.New(rand.NewPCG(1, 2))
	draws := []func() int64{
		func() int64 { return Unknown },
		func() int64 { return 7 },
		func() int64 { return 1e9 * (rng.Int64N(500) - 250) },
		func() int64 { return []int64{Unknown, Unknown + 1, 0, math.MaxInt64}[rng.IntN(4)] },
		func() int64 { return 6*rng.Int64N(3) + 10*rng.Int64N(3) + 15*rng.Int64N(2) },
		func() int64 { return int64(rng.Uint64()) }, // it joins late
	}
	for _, dir := range []string{"", t.TempDir()} {
		want := map[[2]int][]int64{}
		table, err := Open(Place{Dir: dir}, "t", new(int), func(w *Writer) error {
			w.Grow(60) // the last ten are empty, and the first is larger than a block
			w.Arrange = func(rows []int32, _ [][]int64) { slices.Reverse(rows) }
			for i := range 2000 {
				group := max(0, rng.IntN(60)-10)
				var row []int64
				for j, draw := range draws {
					v := int64(Unknown)
					if j < 5 || i > 1000 {
						v = draw()
						row = append(row, v)
					}
					want[[2]int{group, j}] = slices.Insert(want[[2]int{group, j}], 0, v)
				}
				must(t, w.Add(group, row...))
			}
			return nil
		})
		must(t, err)
		if table.Groups != 60 || table.Rows() != 2000 {
			t.Fatalf("%d groups and %d rows", table.Groups, table.Rows())
		}
		for group := range table.Groups {
			for j := range draws {
				n := table.Size(group)
				got := table.Read(nil, group, j, 0, n/2)
				got = table.Read(got, group, j, n/2, n)
				if !slices.Equal(got, want[[2]int{group, j}]) {
					t.Fatalf("group %d, column %d: got %v, want %v", group, j, got, want[[2]int{group, j}])
				}
			}
		}
	}
}

func TestAStaleOrDamagedFileIsMadeAgain(t *testing.T) {
	p := Place{Dir: t.TempDir(), Version: "first"}
	fills := 0
	path := filepath.Join(p.Dir, "t.columns")
	open := func() *Table {
		var note string
		table, err := Open(p, "t", &note, func(w *Writer) error {
			fills++
			note = p.Version
			return errors.Join(w.Add(0, 5), w.Add(0, int64(len(p.Version))))
		})
		must(t, err)
		rows := table.Read(nil, 0, 0, 0, 2)
		if note != p.Version || !slices.Equal(rows, []int64{5, int64(len(p.Version))}) {
			t.Fatalf("version %q gave the note %q and the rows %v", p.Version, note, rows)
		}
		return table
	}
	first := open()
	open()
	if fills != 1 {
		t.Error("an unchanged table was written again")
	}
	p.Version = "the second"
	second := open()
	if fills != 2 || second.Digest == first.Digest || first.Read(nil, 0, 0, 1, 2)[0] != 5 {
		t.Error("a new version must be written, and leave the open one as it was")
	}
	for name, damage := range map[string]func() error{
		"cut short": func() error { return os.Truncate(path, 9) },
		"unsealed":  func() error { return os.Remove(path + ".seal") },
		"one bit wrong": func() error {
			data, err := os.ReadFile(path)
			data[0] ^= 2
			return errors.Join(err, os.WriteFile(path, data, 0o600))
		},
	} {
		before := fills
		must(t, damage())
		open()
		if fills != before+1 {
			t.Errorf("a table that was %s was trusted", name)
		}
	}
}

func TestAFailureIsNotRemembered(t *testing.T) {
	p := Place{Dir: t.TempDir()}
	broken := errors.New("broken")
	if _, err := Remember(p, "n", func() (int, error) { return 1, broken }); !errors.Is(err, broken) {
		t.Fatal(err)
	}
	for _, computed := range []int{2, 3} {
		if n, err := Remember(p, "n", func() (int, error) { return computed, nil }); n != 2 || err != nil {
			t.Errorf("got %d and %v", n, err)
		}
	}
}
