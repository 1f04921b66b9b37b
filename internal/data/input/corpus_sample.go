package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/seed"
)

// A sample has at most samplePerItem texts of each of the first sampledItems items, so that its size is bounded.
const (
	samplePerItem = 1000
	sampledItems  = 500
)

// sampler keeps, for each item, the texts whose hashes are lowest.
// So a file that is sorted by score gives a fair sample.
type sampler map[string][]sampled

type sampled struct {
	hash float64
	text string
}

func (s sampler) offer(item, text string) {
	kept, known := s[item]
	if s == nil || (!known && len(s) == sampledItems) {
		return
	}
	hash := seed.Uniform(0, "sample", text)
	byHash := func(x sampled, hash float64) int { return cmp.Compare(x.hash, hash) }
	at, _ := slices.BinarySearchFunc(kept, hash, byHash)
	if at < samplePerItem {
		kept = slices.Insert(kept, at, sampled{hash, strings.Clone(text)})
		s[item] = kept[:min(len(kept), samplePerItem)]
	}
}

func (s sampler) texts() map[string][]string {
	texts := map[string][]string{}
	for item, kept := range s {
		for _, x := range kept {
			texts[item] = append(texts[item], x.text)
		}
	}
	return texts
}
