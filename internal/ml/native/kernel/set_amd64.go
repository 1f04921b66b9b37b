//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []*Set) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI {
		sets = append(sets, &Set{Name: "avx512-vnni", Rowwise: rowwiseAVX512, Float: floatAVX512, Int8: int8AVX512})
	}
	if cpu.X86.HasAVX512F {
		sets = append(sets, &Set{Name: "avx512", Rowwise: rowwiseAVX512, Float: floatAVX512, Int8: int8AVX2})
	}
	return append(sets, &Set{Name: "avx2", Rowwise: rowwiseAVX2, Float: floatAVX2, Int8: int8AVX2})
}
