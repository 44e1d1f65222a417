// Package simd has matrix products and vector maths in float32 and float64.
//
// It uses AVX-512 or AVX2 where the processor has them, and plain Go elsewhere.
// Setting CAUSALFLOW_KERNELS to "avx2" or "go" holds it to the lesser kernels.
//
// An element-wise function fills all of dst and panics if an input is shorter.
// dst may be one of the inputs, but must not overlap one in any other way. An
// element's result never depends on its position or on the length of the slice.
package simd

import (
	"os"
	"unsafe"
)

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// Float is an element type.
type Float interface{ float32 | float64 }

// An instructionSet holds the kernels for float32 and for float64; plain Go has none.
type instructionSet struct {
	name    string
	kernels *[2]kernels
}

var active = choose(os.Getenv("CAUSALFLOW_KERNELS"))

func choose(name string) instructionSet {
	sets := supported()
	for _, set := range sets {
		if set.name == name {
			return set
		}
	}
	return sets[0]
}

// Kernels names the kernels in use: "avx512", "avx2" or "go".
func Kernels() string { return active.name }

type kernels struct {
	maps      [mapCount]mapKernel
	sum, dot  func(a, b *byte, n int) float64
	panels    []panelKernel // widest first; the last takes any width up to its own
	transpose func(dst, a *byte, n, dstStride, aStride int)
	convert   func(dst, a *byte, n int)
}

type mapKernel func(dst, a, b, c *byte, n int, p, q float64)

type panelKernel struct {
	width int
	run   func(c, a, b, bias *byte, ends *int, m, n, k, done, cStride, aRow, aColumn, bStride, biasStep int, floor float64)
}

const (
	opFill = iota
	opAdd
	opSub
	opMul
	opDiv
	opMax
	opMulAdd
	opScaleShift
	opCombine
	opClamp
	opLess
	opSelect
	opGate
	opAbs
	opSqrt
	opExp
	opLog
	opTanh
	opSigmoid
	opSoftplus
	mapCount
)

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// kernelsFor returns nil when plain Go must do the work.
func kernelsFor[T Float]() *kernels {
	if active.kernels == nil {
		return nil
	}
	return &active.kernels[sizeOf[T]()/8]
}

func address[T Float](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// vectorised runs an element-wise kernel and reports whether there was one.
// A kernel ignores the inputs that it does not need.
func vectorised[T Float](op int, dst, a, b, c []T, p, q T) bool {
	if n := len(dst); len(a) < n || len(b) < n || len(c) < n {
		panic("simd: an input is shorter than dst")
	}
	k := kernelsFor[T]()
	if k != nil {
		k.maps[op](address(dst), address(a), address(b), address(c), len(dst), float64(p), float64(q))
	}
	return k != nil
}
