//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []*Set) {
	if cpu.ARM64.HasASIMDDP {
		sets = append(sets, &Set{Name: "neon-dotprod", Rowwise: rowwiseNEON, Float: floatNEON, Int8: int8NEON})
	}
	return append(sets, &Set{Name: "neon", Rowwise: rowwiseNEON, Float: floatNEON, Int8: plainInt8})
}
