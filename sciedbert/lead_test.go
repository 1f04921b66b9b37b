package sciedbert

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// A clause has a list of choices for each of its places.
type clause []string

// Why did the plant die? Each of the first two clauses earns a point.
var (
	lackedWater = clause{
		"it had|there was|the pot got|it received",
		"no|hardly any|too little",
		"water|rain|moisture|liquid|drink|irrigation|hydration",
	}
	lackedLight = clause{
		"it stood|they left it|it was kept|it lived",
		"in|under|inside",
		"darkness|shade|shadow|gloom|blackness|a dim place|an unlit room",
	}
	besideThePoint = clause{
		"it had|there was|the pot got|they left it|it was kept with|it received",
		"no|too many|some|old|big|strange",
		"insects|stones|music|friends|labels|paint|cats|ribbons|visitors|noise|toys|plastic",
	}
)

func (c clause) draw(random *rand.Rand) string {
	var words []string
	for _, place := range c {
		choices := strings.Split(place, "|")
		words = append(words, choices[random.IntN(len(choices))])
	}
	return strings.Join(words, " ")
}

// paraphrases makes up answers that say the same things in many words.
func paraphrases(random *rand.Rand, count int) (scored []Scored) {
	for range count {
		clauses := []string{besideThePoint.draw(random)}
		points := 0
		for _, idea := range []clause{lackedWater, lackedLight} {
			said := besideThePoint
			if random.IntN(2) == 0 {
				said = idea
				points++
			}
			clauses = append(clauses, said.draw(random))
		}
		random.Shuffle(len(clauses), func(i, j int) { clauses[i], clauses[j] = clauses[j], clauses[i] })
		answer := Answer{Item: "plant", Text: strings.Join(clauses, " and ")}
		scored = append(scored, Scored{Answer: answer, Score: strconv.Itoa(points)})
	}
	return scored
}

// This holds the default settings, with a real encoder, to their lead over the baselines.
func TestRealFewScoresKeepTheirLead(t *testing.T) {
	t.Parallel()
	const draws, lead = 4, 0.05
	base := realCheckpoint(t, miniLM)
	random := rand.New(rand.NewPCG(1, 2))
	qwk := map[string]float64{}
	for range draws {
		data := Data{Train: paraphrases(random, 20), Test: paraphrases(random, 100)}
		result := mustTrain(t, data, Config{Base: base, Seed: 1, Unscored: answersOf(paraphrases(random, 100))})
		for _, method := range []string{MethodModel, "ridge", "tfidf"} {
			qwk[method] += result.Mean(method, MetricQWK) / draws
		}
	}
	t.Logf("the mean QWKs are %v", qwk)
	if !(qwk[MethodModel] > max(qwk["ridge"], qwk["tfidf"])+lead) {
		t.Errorf("the model's lead is under %v", lead)
	}
}
