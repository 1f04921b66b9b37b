package names

import (
	"math/rand/v2"
	"testing"
)

func TestEveryNameHasItsOwnNumber(t *testing.T) {
	all := []string{"", "\x00", "\x00\x00", "\x01", "\x01\x00", "7", "007", "1234567", "12345678", "x2345678", "\xff"}
	var s Set
	for range 2 {
		for want, name := range all {
			first := s.Add(name)
			again := s.Add(name)
			if first != want || again != want || s.List[want] != name {
				t.Errorf("%q got %d and %d, want %d", name, first, again, want)
			}
		}
	}
	if _, ok := s.Find("07"); ok {
		t.Error("it found a name that was never added")
	}
}

func TestASetAgreesWithAMap(t *testing.T) {
	var set Set
	want := map[string]int{}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		letters := make([]byte, rng.IntN(10))
		for i := range letters {
			letters[i] = "\x00a\xff"[rng.IntN(3)]
		}
		name := string(letters)
		number, seen := want[name]
		if got, found := set.Find(name); found != seen || got != number {
			t.Fatalf("%q was found as %d, %t", name, got, found)
		}
		if !seen {
			want[name] = len(want)
		}
		got := set.Add(name)
		if got != want[name] || set.List[got] != name {
			t.Fatalf("%q has the number %d, want %d", name, got, want[name])
		}
	}
}
