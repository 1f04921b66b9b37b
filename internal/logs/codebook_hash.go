package logs

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// hashName returns what a saved model has in place of a rare exercise's name, which may be a student's own words.
func hashName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return "#" + hex.EncodeToString(sum[:8])
}

// Key returns the name under which the codebook has an exercise, if it has it.
func (c *Codebook) Key(exercise string) string {
	if _, named := c.Exercises[exercise]; named || !c.HashesRare {
		return exercise
	}
	return hashName(exercise)
}

// IsHashed reports whether a key is that of a rare exercise, whose name the codebook lacks.
func (c *Codebook) IsHashed(key string) bool {
	return c.HashesRare && len(key) == len(hashName("")) && key[0] == '#'
}

// withRareHashed returns a codebook that encodes as c does, and names no rare exercise.
func (c *Codebook) withRareHashed() *Codebook {
	if len(c.Rare) == 0 {
		return c
	}
	hashed := *c
	hashed.Rare = nil
	hashed.HashesRare = true
	hashed.Exercises = hashKeys(c.Exercises, c.Rare)
	hashed.Features = slices.Clone(c.Features)
	if i := c.indexOf(pretrain.Exercise); i >= 0 {
		hashed.Features[i].Values = hashKeys(c.Features[i].Values, c.Rare)
	}
	return &hashed
}

// hashKeys returns a copy of a map in which the rare names are hashed.
func hashKeys[Value any](named map[string]Value, rare []string) map[string]Value {
	hashed := maps.Clone(named)
	for _, name := range rare {
		if value, ok := named[name]; ok {
			delete(hashed, name)
			hashed[hashName(name)] = value
		}
	}
	return hashed
}
