package logs

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// veil stands for the name of a rare exercise, which may be a student's own.
func veil(name string) string {
	sum := sha256.Sum256([]byte(name))
	return "#" + hex.EncodeToString(sum[:8])
}

// key returns the name under which the codebook has an exercise, if it has it.
func (c *Codebook) key(exercise string) string {
	if _, named := c.Exercises[exercise]; named || !c.Veiled {
		return exercise
	}
	return veil(exercise)
}

// Knows reports whether the codebook has an exercise.
func (c *Codebook) Knows(exercise string) bool {
	_, known := c.Exercises[c.key(exercise)]
	return known
}

// veiled returns a codebook that encodes alike, and names no rare exercise.
func (c *Codebook) veiled() *Codebook {
	if len(c.Rare) == 0 {
		return c
	}
	shared := *c
	shared.Rare, shared.Veiled = nil, true
	shared.Exercises, shared.Features = veilKeys(c.Exercises, c.Rare), slices.Clone(c.Features)
	for i, f := range shared.Features {
		if f.Name == pretrain.Exercise {
			shared.Features[i].Values = veilKeys(f.Values, c.Rare)
		}
	}
	return &shared
}

func veilKeys[Value any](named map[string]Value, rare []string) map[string]Value {
	veiled := maps.Clone(named)
	for _, name := range rare {
		if value, ok := named[name]; ok {
			delete(veiled, name)
			veiled[veil(name)] = value
		}
	}
	return veiled
}
