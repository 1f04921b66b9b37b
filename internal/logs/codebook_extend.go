package logs

import (
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// Extended returns a codebook that encodes whatever c knows just as c does, and also knows the exercises and the
// values of a newer one. It takes none of the newer one's other features.
func (c *Codebook) Extended(newer *Codebook) *Codebook {
	grown := *c
	grown.Features, grown.Exercises = slices.Clone(c.Features), map[string]Exercise{}
	maps.Copy(grown.Exercises, c.Exercises)
	for name, exercise := range newer.Exercises {
		if !c.Knows(name) && !c.Anonymous {
			grown.Exercises[name] = exercise
		}
	}
	for i, f := range grown.Features {
		if len(f.Values) == 0 {
			continue
		}
		values := maps.Clone(f.Values)
		for _, name := range slices.Sorted(maps.Keys(newer.ValuesOf(f.Name))) {
			if f.Name == pretrain.Exercise {
				name = grown.key(name)
			}
			if _, known := values[name]; !known {
				values[name] = int32(len(values))
			}
		}
		grown.Features[i].Values = values
	}
	grown.Rare = c.rareAfter(newer, &grown)
	return &grown
}

// rareAfter lists the exercises that a grown codebook names, and that neither log shows to be common.
func (c *Codebook) rareAfter(newer, grown *Codebook) (rare []string) {
	common, rareNow := c.ValuesOf(pretrain.Exercise), map[string]bool{}
	for _, name := range newer.Rare {
		rareNow[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(grown.Exercises)) {
		_, wasCommon := common[name]
		_, wasKnown := c.Exercises[name]
		_, isKnown := newer.Exercises[name]
		isCommon := isKnown && !rareNow[name]
		mayStay := wasKnown && c.HashesRare // a veiled codebook has a rare exercise by its hash already
		if !wasCommon && !isCommon && !mayStay {
			rare = append(rare, name)
		}
	}
	return rare
}

// ValuesOf returns the ids of a feature's values. It is empty if the codebook has no such categorical feature.
func (c *Codebook) ValuesOf(name string) map[string]int32 {
	for _, f := range c.Features {
		if f.Name == name {
			return f.Values
		}
	}
	return nil
}

// ExtendEmbeddings makes weights that fit c fit a codebook that has grown from it. A new value's embedding starts as
// that of an unknown value, which is what it was until now.
func (c *Codebook) ExtendEmbeddings(arrays nn.Arrays, grown *Codebook) nn.Arrays {
	arrays = maps.Clone(arrays)
	for i, f := range c.Features {
		added := grown.Features[i].size() - f.size()
		for name, table := range arrays {
			isOwn := strings.HasSuffix(name, "embedding.feature."+f.Name)
			if added == 0 || !isOwn || len(table.Shape) != 2 || int(table.Shape[0]) <= f.size() {
				continue
			}
			width := int(table.Shape[1])
			known, special := table.Data[:f.size()*width], table.Data[f.size()*width:]
			values := slices.Concat(known, slices.Repeat(special[:width], added), special)
			arrays[name] = nn.NewArray(values, []int{len(values) / width, width})
		}
	}
	return arrays
}
