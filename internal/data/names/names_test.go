package names

import "testing"

func TestEveryNameHasItsOwnNumber(t *testing.T) {
	all := []string{"", "\x00", "\x00\x00", "\x01", "\x01\x00", "7", "007", "1234567", "12345678", "x2345678", "\xff"}
	var s Set
	for range 2 {
		for want, name := range all {
			if first, again := s.Add(name), s.Add(name); first != want || again != want || s.List[want] != name {
				t.Errorf("%q got %d and %d, want %d", name, first, again, want)
			}
		}
	}
	if _, ok := s.Find("07"); ok {
		t.Error("it found a name that was never added")
	}
}
