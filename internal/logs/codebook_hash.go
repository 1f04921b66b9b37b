package logs

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// hashName stands for the name of a rare exercise, which may be a student's own.
func hashName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return "#" + hex.EncodeToString(sum[:8])
}

// key returns the name under which the codebook has an exercise, if it has it.
func (c *Codebook) key(exercise string) string {
	if _, named := c.Exercises[exercise]; named || !c.HashesRare {
		return exercise
	}
	return hashName(exercise)
}

// Knows reports whether the codebook has an exercise.
func (c *Codebook) Knows(exercise string) bool {
	_, known := c.Exercises[c.key(exercise)]
	return known
}

// withRareHashed returns a codebook that encodes alike, and names no rare exercise.
func (c *Codebook) withRareHashed() *Codebook {
	if len(c.Rare) == 0 {
		return c
	}
	shared := *c
	shared.Rare, shared.HashesRare = nil, true
	shared.Exercises, shared.Features = hashKeys(c.Exercises, c.Rare), slices.Clone(c.Features)
	for i, f := range shared.Features {
		if f.Name == pretrain.Exercise {
			shared.Features[i].Values = hashKeys(f.Values, c.Rare)
		}
	}
	return &shared
}

func hashKeys[Value any](named map[string]Value, rare []string) map[string]Value {
	withRareHashed := maps.Clone(named)
	for _, name := range rare {
		if value, ok := named[name]; ok {
			delete(withRareHashed, name)
			withRareHashed[hashName(name)] = value
		}
	}
	return withRareHashed
}
