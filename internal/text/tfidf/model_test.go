package tfidf

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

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
func TestMatchesScikitLearn(t *testing.T) {
	model := Fit(texts, classes, 3)
	again := Fit(texts, classes, 3)
	for text, want := range map[string][]float64{
		"heet moves to the cooler cup": {0.1427, 0.24626, 0.61104},
		"COLD café":                    {0.24898, 0.63322, 0.1178},
		"":                             {0.73956, 0.1767, 0.08374},
	} {
		got, _ := model.Predict(text)
		if !floats.EqualApprox(got, want, 1e-3) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
		if second, _ := again.Predict(text); !slices.Equal(got, second) {
			t.Errorf("%q: two fits differ", text)
		}
	}
}

func TestDegenerateData(t *testing.T) {
	for name, c := range map[string]struct {
		texts   []string
		classes []int
		want    []float64
	}{
		"no examples":          {nil, nil, []float64{0.5, 0.5}},
		"one class":            {[]string{"a", "b"}, []int{1, 1}, []float64{0, 1, 0}},
		"only empty texts":     {[]string{"", "", " ", ""}, []int{0, 2, 2, 2}, []float64{0.25, 0, 0.75}},
		"nothing to learn":     {[]string{"a", "a"}, []int{0, 1}, []float64{0.5, 0.5}},
		"classes out of range": {[]string{"a", "b", "c", "d"}, []int{-1, 0, 2}, []float64{1, 0}},
	} {
		got, _ := Fit(c.texts, c.classes, len(c.want)).Predict("a \xff")
		if !floats.EqualApprox(got, c.want, 1e-4) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestLargeSetsDropRareGrams(t *testing.T) {
	v := newVocabulary(wordGrams, append(slices.Repeat([]string{"common"}, manyTexts), "rare"))
	if len(v.vector("common")) != 1 || len(v.vector("rare")) != 0 {
		t.Errorf("the vocabulary is %v", v.index)
	}
}
