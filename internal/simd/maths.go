package simd

import "math"

// Sqrt sets dst to the square root of a.
func Sqrt[T Float](dst, a []T) {
	if !vectorised(opSqrt, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(math.Sqrt(float64(a[i])))
		}
	}
}

// Exp sets dst to eᵃ.
func Exp[T Float](dst, a []T) {
	if !vectorised(opExp, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(math.Exp(float64(a[i])))
		}
	}
}

// Log sets dst to the natural logarithm of a.
func Log[T Float](dst, a []T) {
	if !vectorised(opLog, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(math.Log(float64(a[i])))
		}
	}
}

// Tanh sets dst to the hyperbolic tangent of a.
func Tanh[T Float](dst, a []T) {
	if !vectorised(opTanh, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(math.Tanh(float64(a[i])))
		}
	}
}

// Sigmoid sets dst to 1/(1+e⁻ᵃ).
func Sigmoid[T Float](dst, a []T) {
	if !vectorised(opSigmoid, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(1 / (1 + math.Exp(-float64(a[i]))))
		}
	}
}

// Softplus sets dst to log(1+eᵃ).
func Softplus[T Float](dst, a []T) {
	if !vectorised(opSoftplus, dst, a, a, a, 0, 0) {
		for i := range dst {
			dst[i] = T(softplus(float64(a[i])))
		}
	}
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
