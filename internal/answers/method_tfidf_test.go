package answers

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// probabilitiesBy returns those of the regression on some texts.
func probabilitiesBy(t *testing.T, texts []string, classes []int, levels int, text string) []float64 {
	var train Set
	for i, text := range texts {
		train.Cases = append(
			train.Cases,
			method.Case[Evidence]{Input: Evidence{Grams: tfidf.Count(text)}, Label: float64(classes[i])},
		)
	}
	fitted, err := countingWords{levels}.Fit(t.Context(), train)
	if err != nil {
		t.Fatal(err)
	}
	return fitted.(*wordCounts).probabilities(tfidf.Count(text))
}

var (
	texts = []string{
		"Heat moves to the cold cup.", "the heat goes from hot to cold", "The cold moves into the cup, the cup!",
		"cold gets in", "idk", "", "It is 5 degrees, café hot",
	}
	classes = []int{2, 2, 1, 1, 0, 0, 1}
)

// The numbers are scikit-learn's, from:
//
//	make_pipeline(
//	    make_union(
//	        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
//	        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)),
//	    LogisticRegression(C=10, tol=1e-10))
func TestTFIDFMatchesScikitLearn(t *testing.T) {
	for text, want := range map[string][]float64{
		"heet moves to the cooler cup": {0.1427, 0.24626, 0.61104},
		"COLD café":                    {0.24898, 0.63322, 0.1178},
		"":                             {0.73956, 0.1767, 0.08374},
	} {
		if got := probabilitiesBy(t, texts, classes, 3, text); !floats.EqualApprox(got, want, 1e-3) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestTFIDFOnDegenerateData(t *testing.T) {
	for name, c := range map[string]struct {
		texts   []string
		classes []int
		want    []float64
	}{
		"no examples":      {nil, nil, []float64{0.5, 0.5}},
		"one class":        {[]string{"a", "b"}, []int{1, 1}, []float64{0, 1, 0}},
		"only empty texts": {[]string{"", "", " ", ""}, []int{0, 2, 2, 2}, []float64{0.25, 0, 0.75}},
		"nothing to learn": {[]string{"a", "a"}, []int{0, 1}, []float64{0.5, 0.5}},
	} {
		if got := probabilitiesBy(
			t,
			c.texts,
			c.classes,
			len(c.want),
			"a \xff",
		); !floats.EqualApprox(
			got,
			c.want,
			1e-4,
		) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
