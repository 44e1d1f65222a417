package simd

import "golang.org/x/sys/cpu"

// supported lists what this processor can run, fastest first.
func supported() []instructionSet {
	sets := []instructionSet{{"avx512", &avx512}, {"avx2", &avx2}, {"go", nil}}
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return sets[2:]
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL || !x86.HasBMI2:
		return sets[1:]
	}
	return sets
}
