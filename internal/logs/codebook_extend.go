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
	extended := *c
	extended.Exercises = map[string]Exercise{}
	maps.Copy(extended.Exercises, c.Exercises)
	for name, exercise := range newer.Exercises {
		if !c.Knows(name) && !c.Anonymous {
			extended.Exercises[name] = exercise
		}
	}
	extended.Features = slices.Clone(c.Features)
	for i, f := range extended.Features {
		if len(f.Values) == 0 {
			continue
		}
		values := maps.Clone(f.Values)
		for _, name := range slices.Sorted(maps.Keys(newer.ValuesOf(f.Name))) {
			if f.Name == pretrain.Exercise {
				name = extended.Key(name)
			}
			if _, known := values[name]; !known {
				values[name] = int32(len(values))
			}
		}
		extended.Features[i].Values = values
	}
	extended.Rare = c.rareAfter(newer, &extended)
	return &extended
}

// rareAfter lists the exercises that an extended codebook names, and that neither log shows to be common.
func (c *Codebook) rareAfter(newer, extended *Codebook) (rare []string) {
	common := c.ValuesOf(pretrain.Exercise)
	rareNow := map[string]bool{}
	for _, name := range newer.Rare {
		rareNow[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(extended.Exercises)) {
		_, wasCommon := common[name]
		_, wasKnown := c.Exercises[name]
		_, isKnown := newer.Exercises[name]
		isCommon := isKnown && !rareNow[name]
		isHashedIfRare := wasKnown && c.HashesRare
		if !wasCommon && !isCommon && !isHashedIfRare {
			rare = append(rare, name)
		}
	}
	return rare
}

// ExtendEmbeddings makes weights that fit c fit a codebook that extends c. A new value's embedding starts as
// that of an unknown value, which is what it was until now.
func (c *Codebook) ExtendEmbeddings(arrays nn.Arrays, extended *Codebook) nn.Arrays {
	arrays = maps.Clone(arrays)
	for i, f := range c.Features {
		added := extended.Features[i].size() - f.size()
		if added == 0 {
			continue
		}
		for name, table := range arrays {
			isOwn := strings.HasSuffix(name, EmbeddingPrefix+f.Name)
			if !isOwn || len(table.Shape) != 2 || int(table.Shape[0]) <= f.size() {
				continue
			}
			// A table has a row for each value, and then the special rows, of which the first is for an unknown value.
			width := int(table.Shape[1])
			known := table.Data[:f.size()*width]
			special := table.Data[f.size()*width:]
			values := slices.Concat(known, slices.Repeat(special[:width], added), special)
			arrays[name] = nn.NewArray(values, []int{len(values) / width, width})
		}
	}
	return arrays
}
