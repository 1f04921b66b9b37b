//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() []*Set {
	neon := Set{Name: "neon", Rowwise: rowwiseNEON, Float: floatNEON, BF16: bf16NEON, Int8: plainInt8}
	if !cpu.ARM64.HasASIMDDP {
		return []*Set{&neon}
	}
	dotProducts := Set{Name: "neon-dotprod", Rowwise: rowwiseNEON, Float: floatNEON, BF16: bf16NEON, Int8: int8NEON}
	return []*Set{&dotProducts, &neon}
}
