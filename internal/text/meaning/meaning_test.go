package meaning

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/lists"
)

func keyOf(question, reference string, credited ...string) *Key {
	answers := lists.Map(credited, func(text string) Credited { return Credited{Statement: Parse(text), Credit: 1} })
	return Learn(answers, []Statement{Parse(reference)}, Parse(question))
}

const sound = kinds

func wantConflicts(t *testing.T, key *Key, cases map[string]Kind) {
	t.Helper()
	for text, want := range cases {
		conflict, found := key.Check(Parse(text))
		if !found {
			conflict.Kind = sound
		}
		if conflict.Kind != want {
			t.Errorf("%q has the conflict %+v, want kind %d", text, conflict, want)
		}
	}
}

func TestAnAnswerThatSaysTheContraryConflicts(t *testing.T) {
	key := keyOf("", "Heat moves from the tea to the mug, and steel conducts heat better than cork.",
		"The mug gets warmer because heat flows from the tea to the mug.", "Steel conducts better than cork does.")
	wantConflicts(t, key, map[string]Kind{
		"Steel conducts heat better than cork, so the mug is warmer": sound,
		"The energy goes from the tea to the mug":                    sound,
		"It not only conducts heat, it is shiny":                     sound,
		"Steel doesn't conduct heat better than cork":                Negation,
		"It is not true that heat moves from the tea":                Negation,
		"No heat moves to the mug":                                   Negation,
		"Steel conducts heat worse than cork":                        Opposite,
		"The mug gets colder":                                        Opposite,
		"Cork conducts heat better than steel":                       Swap,
		"Heat moves from the mug to the tea":                         Swap,
	})
}

func TestANegationThatEarnsCreditIsSoundAndItsLackIsNot(t *testing.T) {
	key := keyOf("", "The forces are not balanced, so the cart moves.", "The forces aren't balanced.")
	wantConflicts(t, key, map[string]Kind{
		"the forces are unbalanced": sound, "forces arent balanced": sound, "The forces are balanced": Negation,
	})
}

func TestANumberOrAUnitThatDiffersConflicts(t *testing.T) {
	key := keyOf("A 4 kg ball is lifted 3 m. Take g as 10 m/s2. How much work is done?", "120 J", "4 x 10 x 3 = 120J")
	wantConflicts(t, key, map[string]Kind{
		"0.12 kJ":                               sound,
		"It is 1.2e2 joules":                    sound,
		"one hundred twenty Joules":             sound,
		"120 N·m":                               sound,
		"4 kg goes up 3 m, which takes 120.0 J": sound,
		"1200 J":                                Number,
		"-120 J":                                Number,
		"120 kJ":                                Number,
		"120 mJ":                                Number,
		"12 J or 120 J":                         Number,
		"weight times height":                   Number,
		"120 W":                                 Unit,
		"It is 120":                             Unit,
	})
	if !key.Respells {
		t.Error("its answers are not respelled")
	}
}

func TestCapitalsThatDifferConflict(t *testing.T) {
	wantConflicts(t, keyOf("", "The plant is Tt.", "Tt"), map[string]Kind{"tT": sound, "TT": Case, "it is tt": Case})
	wantConflicts(t, keyOf("", "The gas is CO.", "CO"), map[string]Kind{"The gas is CO": sound, "The gas is Co": Case})
}

func TestRespell(t *testing.T) {
	for text, want := range map[string]string{
		"0.05 kN, 50N or fifty newtons.":      "50 N, 50 N or 50 N.",
		"1,500 g is 3/2 kg":                   "1.5 kg is 1.5 kg",
		"36 km/h and 9.8 m/s^2 and 9.8 m/s²":  "10 m/s and 9.8 m/s2 and 9.8 m/s2",
		"2 x 10^3 ms at −4 degrees Celsius":   "2 s at -4 °C",
		"3-5 mice in the 2nd cage, one a day": "3-5 mice in the 2nd cage, one a day",
		"CO2 and H2O.Then 2 sheep":            "CO2 and H2O.Then 2 sheep",
		"I'll say bB, not TTyy":               "I'll say Bb heterozygous, not TT homozygous dominant yy homozygous recessive",
	} {
		if got := Respell(text); got != want {
			t.Errorf("%q is respelled as %q, want %q", text, got, want)
		}
	}
}

func TestAKeyLoadsAsItWas(t *testing.T) {
	key := keyOf("", "The pitch is higher at 440 Hz.", "a higher pitch, 440 Hz")
	encoded, err := json.Marshal(key)
	var loaded Key
	if err := errors.Join(err, json.Unmarshal(encoded, &loaded), loaded.Load(key.Vectors())); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(&loaded, key) || bytes.Contains(encoded, []byte("440")) {
		t.Errorf("it was stored as %s", encoded)
	}
}

func TestAnyTextIsReadAndAgreesWithItself(t *testing.T) {
	pieces := strings.Split(
		"not|higher| |than|.|,|-|5|1e99|9999999999|/|0|kN|m|^|per |é|\xff|İİ|Bb|fifty|hundred|°|'|un|\n",
		"|",
	)
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range rng.IntN(12) {
			text += pieces[rng.IntN(len(pieces))]
		}
		Respell(text)
		if conflict, found := keyOf("", text).Check(Parse(text)); found {
			t.Errorf("%q conflicts with itself: %+v", text, conflict)
		}
	}
}
