package drift

import (
	"gonum.org/v1/gonum/floats"
)

// negligible is the probability, relative to the largest, below which an outcome is left out of a distribution.
const negligible = 1e-20

// A table says how many of the earlier cases meet a condition, and how many of the new ones.
type table struct {
	earlierMet, earlier int
	newMet, new         int
}

// varies reports whether some of the cases meet the condition and some don't.
func (t table) varies() bool {
	met := t.earlierMet + t.newMet
	return met > 0 && met < t.earlier+t.new
}

// A distribution has the probability of each count, from the lowest up.
type distribution struct {
	lowest int
	p      []float64
}

// hypergeometric is the distribution of newMet if the table's cases were dealt to its two sides at random.
func (t table) hypergeometric() distribution {
	met := t.earlierMet + t.newMet
	lowest := max(0, met-t.earlier)
	highest := min(met, t.new)
	// ratio is the probability of k+1 over that of k.
	ratio := func(k int) float64 {
		return float64(met-k) * float64(t.new-k) / (float64(k+1) * float64(t.earlier-met+k+1))
	}
	mode := int(float64(t.new+1) * float64(met+1) / float64(t.earlier+t.new+2))
	p := make([]float64, highest-lowest+1)
	p[mode-lowest] = 1
	for k := mode; k < highest; k++ {
		p[k+1-lowest] = p[k-lowest] * ratio(k)
	}
	for k := mode; k > lowest; k-- {
		p[k-1-lowest] = p[k-lowest] / ratio(k-1)
	}
	floats.Scale(1/floats.Sum(p), p)
	return distribution{lowest: lowest, p: p}.trimmed()
}

func (d distribution) trimmed() distribution {
	least := negligible * floats.Max(d.p)
	for d.p[0] < least {
		d.lowest++
		d.p = d.p[1:]
	}
	for d.p[len(d.p)-1] < least {
		d.p = d.p[:len(d.p)-1]
	}
	return d
}

// plus returns the distribution of the sum of two independent counts.
func (d distribution) plus(other distribution) distribution {
	p := make([]float64, len(d.p)+len(other.p)-1)
	for i, weight := range d.p {
		floats.AddScaled(p[i:i+len(other.p)], weight, other.p)
	}
	return distribution{lowest: d.lowest + other.lowest, p: p}.trimmed()
}

// exactP is the two-sided p-value, as twice the smaller tail, of the exact test that no table's sides differ.
// For one table that is Fisher's test, and for several the exact form of Cochran, Mantel and Haenszel's.
func exactP(tables []table) float64 {
	total := distribution{p: []float64{1}}
	observed := 0
	for _, t := range tables {
		total = total.plus(t.hypergeometric())
		observed += t.newMet
	}
	var atMost, atLeast float64
	for i, p := range total.p {
		if total.lowest+i <= observed {
			atMost += p
		}
		if total.lowest+i >= observed {
			atLeast += p
		}
	}
	return min(1, 2*min(atMost, atLeast))
}
