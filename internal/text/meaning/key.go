package meaning

import (
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Key is what the answers that earned credit on a question say. It holds hashes, and no text.
type Key struct {
	// Total is the weight of all that it learned from.
	Total float64 `json:"total"`
	// Least has, for each kind of claim, the chance of being sound below which it conflicts.
	Least [kinds]float64 `json:"least"`
	// Respells is set if answers are to be read after [Respell].
	Respells bool `json:"respells,omitempty"`
	// Expected has the quantities that most of the credit goes with.
	Expected []expected `json:"quantities,omitempty"`

	// weights has, for each fact, that of the texts which say it.
	weights map[uint32]float32
}

// Credited is a text that earned a share of full credit.
type Credited struct {
	Statement
	Credit float64
}

// referenceWeight is how many answers with full credit a reference counts as.
const referenceWeight = 2

// Learn returns the key of some answers and references. The quantities in the question are not expected of an answer.
func Learn(answers []Credited, references []Statement, question Statement) *Key {
	k := &Key{weights: map[uint32]float32{}}
	var quantities []quantity
	genotypes := 0.0
	learn := func(s Statement, weight float64) {
		k.Total += weight
		for _, fact := range s.facts {
			k.weights[fact] += float32(weight)
		}
		quantities = append(quantities, s.quantities...)
		if s.hasGenotype {
			genotypes += weight
		}
	}
	for _, reference := range references {
		learn(reference, referenceWeight)
	}
	for _, a := range answers {
		if a.Credit > 0 {
			learn(a.Statement, a.Credit*a.Credit) // An answer with half the credit may well be half wrong.
		}
	}

	k.expect(quantities, question)
	k.setLeast(answers, references)
	k.Respells = len(k.Expected) > 0 || genotypes > k.Total/3
	return k
}

// setLeast sets it so that few answers with full credit would conflict, each with a key that lacked it. With few such
// answers it goes mostly by their length, since more claims have more chances to seem unsound.
func (k *Key) setLeast(answers []Credited, references []Statement) {
	const (
		// An answer with shortAnswer claims or fewer is held to the most.
		shortAnswer, most = 13, 0.24
		priorAnswers      = 8
	)
	shares := [kinds]float64{Negation: 0.04, Opposite: 0.04, Swap: 0.01}
	var lowest [kinds][]float64
	var claims []float64
	for _, a := range answers {
		if a.Credit == 1 {
			for kind, doubt := range k.leastSound(a.Statement, 1) {
				lowest[kind] = append(lowest[kind], doubt.chance)
			}
			claims = append(claims, float64(len(a.claims)))
		}
	}
	for _, reference := range references {
		claims = append(claims, float64(len(reference.claims)))
	}

	byLength := most
	if len(claims) > 0 {
		byLength *= min(1, math.Pow(shortAnswer/stat.Mean(claims, nil), 1.5))
	}
	for kind, own := range lowest {
		k.Least[kind] = byLength
		if count := float64(len(own)); count > 0 {
			slices.Sort(own)
			measured := min(most, own[int(shares[kind]*count)])
			k.Least[kind] *= math.Pow(measured/byLength, count/(count+priorAnswers))
		}
	}
}

// Check returns the plainest conflict that a statement has with the key.
func (k *Key) Check(s Statement) (_ Conflict, found bool) {
	if conflict, found := k.checkQuantities(s); found {
		return conflict, true
	}
	for kind, doubt := range k.leastSound(s, 0) {
		if k.Total > 0 && doubt.chance < k.Least[kind] {
			return doubt.Conflict, true
		}
	}
	return Conflict{}, false
}

// Contradicts reports whether a statement denies what the key says, or lacks its number. Unlike [Key.Check], it lets
// pass whatever else the statement says.
func (k *Key) Contradicts(s Statement) bool {
	const least = 0.04 // Only the contrary in the same words gets so low.
	lacks := func(e expected) bool { return !s.says(e.Fact) }
	doubts := k.leastSound(s, 0)
	return slices.ContainsFunc(k.Expected, lacks) ||
		slices.ContainsFunc(doubts[:], func(d doubt) bool { return d.chance < least })
}

// doubt is a claim with its chance of being sound.
type doubt struct {
	Conflict
	chance float64
}

// leastSound returns a statement's least sound claim of each kind. own is the weight that the statement itself has in
// the key.
func (k *Key) leastSound(s Statement, own float64) (least [kinds]doubt) {
	weigh := func(facts []uint32) (total float64) {
		for _, fact := range facts {
			total += float64(k.weights[fact])
			if own > 0 && s.says(fact) {
				total -= own
			}
		}
		return max(0, total)
	}
	for kind := range least {
		least[kind].chance = 1
	}
	for _, c := range s.claims {
		if chance := c.soundness(weigh); chance < least[c.Kind].chance {
			least[c.Kind] = doubt{c.Conflict, chance}
		}
	}
	return least
}

// Vectors returns its facts as named lists of numbers, for [Key.Load]. The rest of it is JSON.
func (k *Key) Vectors() map[string][]float32 {
	var facts, weights []float32
	for _, fact := range slices.Sorted(maps.Keys(k.weights)) {
		facts = append(facts, float32(fact))
		weights = append(weights, k.weights[fact])
	}
	return map[string][]float32{"facts": facts, "weights": weights}
}

// Load undoes [Key.Vectors].
func (k *Key) Load(vectors map[string][]float32) error {
	facts, weights := vectors["facts"], vectors["weights"]
	if len(facts) != len(weights) {
		return errors.New("the facts and their weights differ in number")
	}
	k.weights = make(map[uint32]float32, len(facts))
	for i, fact := range facts {
		k.weights[uint32(fact)] = weights[i]
	}
	return nil
}
