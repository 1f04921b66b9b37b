//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := Set{Name: "avx2", Rowwise: rowwiseAVX2, Float: floatAVX2, BF16: bf16AVX2, Int8: int8AVX2}
	if !cpu.X86.HasAVX512F {
		return []*Set{&avx2}
	}
	avx512 := Set{Name: "avx512", Rowwise: rowwiseAVX512, Float: floatAVX512, BF16: bf16AVX2, Int8: int8AVX2}
	if !cpu.X86.HasAVX512VNNI {
		return []*Set{&avx512, &avx2}
	}
	vnni := Set{Name: "avx512-vnni", Rowwise: rowwiseAVX512, Float: floatAVX512, BF16: bf16AVX2, Int8: int8AVX512}
	if cpu.X86.HasAVX512BF16 {
		vnni.BF16 = bf16AVX512
		// Intel's processors, which are those with AMX, multiply bfloat16 vectors no faster than float32 ones.
		vnni.FastBF16 = !cpu.X86.HasAMXBF16
	}
	return []*Set{&vnni, &avx512, &avx2}
}
