package simd

import "math"

// Fill sets every element of dst to v.
func Fill[T Float](dst []T, v T) {
	if !vectorised(opFill, dst, dst, dst, dst, v, 0) {
		for i := range dst {
			dst[i] = v
		}
	}
}

// Add sets dst to a + b.
func Add[T Float](dst, a, b []T) {
	if !vectorised(opAdd, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = a[i] + b[i]
		}
	}
}

// Sub sets dst to a - b.
func Sub[T Float](dst, a, b []T) {
	if !vectorised(opSub, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = a[i] - b[i]
		}
	}
}

// Mul sets dst to a * b.
func Mul[T Float](dst, a, b []T) {
	if !vectorised(opMul, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = a[i] * b[i]
		}
	}
}

// Div sets dst to a / b.
func Div[T Float](dst, a, b []T) {
	if !vectorised(opDiv, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = a[i] / b[i]
		}
	}
}

// Max sets dst to a where a > b, and otherwise (a NaN included) to b.
func Max[T Float](dst, a, b []T) {
	if !vectorised(opMax, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = either(a[i] > b[i], a[i], b[i])
		}
	}
}

// MulAdd sets dst to a*b + c.
func MulAdd[T Float](dst, a, b, c []T) {
	if !vectorised(opMulAdd, dst, a, b, c, 0, 0) {
		for i := range dst {
			dst[i] = a[i]*b[i] + c[i]
		}
	}
}

// ScaleShift sets dst to a*scale + shift.
func ScaleShift[T Float](dst, a []T, scale, shift T) {
	if !vectorised(opScaleShift, dst, a, a, a, scale, shift) {
		for i := range dst {
			dst[i] = a[i]*scale + shift
		}
	}
}

// Combine sets dst to p*a + q*b.
func Combine[T Float](dst []T, p T, a []T, q T, b []T) {
	if !vectorised(opCombine, dst, a, b, b, p, q) {
		for i := range dst {
			dst[i] = p*a[i] + q*b[i]
		}
	}
}

// Axpy adds alpha*x to dst.
func Axpy[T Float](dst []T, alpha T, x []T) { Combine(dst, alpha, x, 1, dst) }

// Clamp sets dst to a, held between low and high. A NaN stays.
func Clamp[T Float](dst, a []T, low, high T) {
	if !vectorised(opClamp, dst, a, a, a, low, high) {
		for i := range dst {
			dst[i] = min(max(a[i], low), high)
		}
	}
}

// Less sets dst to 1 where a < b, and to 0 elsewhere.
func Less[T Float](dst, a, b []T) {
	if !vectorised(opLess, dst, a, b, b, 0, 0) {
		for i := range dst {
			dst[i] = either[T](a[i] < b[i], 1, 0)
		}
	}
}

// Select sets dst to a where condition > 0, and to b elsewhere.
func Select[T Float](dst, condition, a, b []T) {
	if !vectorised(opSelect, dst, condition, a, b, 0, 0) {
		for i := range dst {
			dst[i] = either(condition[i] > 0, a[i], b[i])
		}
	}
}

// Gate sets dst to a where condition > 0, and to 0 elsewhere.
func Gate[T Float](dst, condition, a []T) {
	if !vectorised(opGate, dst, condition, a, a, 0, 0) {
		for i := range dst {
			dst[i] = either(condition[i] > 0, a[i], 0)
		}
	}
}

// Abs sets dst to |a|.
func Abs[T Float](dst, a []T) {
	if !vectorised(opAbs, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(math.Abs(float64(a[i])))
		}
	}
}

func either[T Float](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Sum adds up a.
func Sum[T Float](a []T) T {
	if k := kernelsFor[T](); k != nil {
		return T(k.sum(address(a), nil, len(a)))
	}
	var s0, s1, s2, s3 T
	for ; len(a) >= 4; a = a[4:] {
		s0, s1, s2, s3 = s0+a[0], s1+a[1], s2+a[2], s3+a[3]
	}
	for _, v := range a {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

// Dot adds up a[i]*b[i] over all of a.
func Dot[T Float](a, b []T) T {
	if len(b) < len(a) {
		panic("simd: b is shorter than a")
	}
	if k := kernelsFor[T](); k != nil {
		return T(k.dot(address(a), address(b), len(a)))
	}
	var s0, s1, s2, s3 T
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i, v := range a {
		s0 += v * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Convert copies a to dst, in dst's precision.
func Convert[To, From Float](dst []To, a []From) {
	if len(a) < len(dst) {
		panic("simd: an input is shorter than dst")
	}
	if same, ok := any(a).([]To); ok {
		copy(dst, same)
		return
	}
	done := 0
	if k := kernelsFor[To](); k != nil {
		done = len(dst) &^ 3
		k.convert(address(dst), address(a), done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = To(a[i])
	}
}
