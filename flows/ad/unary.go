package ad

import (
	"math"

	"github.com/causalflow/causalflow/internal/simd"
)

// ScaleShift returns x*scale + shift.
func (x *Tensor) ScaleShift(scale, shift float64) *Tensor {
	return x.unary(Args{Mode: scaleShift, P: scale, Q: shift})
}

// Scale returns x*factor.
func (x *Tensor) Scale(factor float64) *Tensor { return x.ScaleShift(factor, 0) }

// Shift returns x + term.
func (x *Tensor) Shift(term float64) *Tensor { return x.ScaleShift(1, term) }

// Neg returns -x.
func (x *Tensor) Neg() *Tensor { return x.Scale(-1) }

// Square returns x².
func (x *Tensor) Square() *Tensor { return x.Mul(x) }

// Sqrt returns the square root of x.
func (x *Tensor) Sqrt() *Tensor { return x.unary(Args{Mode: sqrt}) }

// Exp returns eˣ.
func (x *Tensor) Exp() *Tensor { return x.unary(Args{Mode: exp}) }

// Log returns the natural logarithm of x.
func (x *Tensor) Log() *Tensor { return x.unary(Args{Mode: log}) }

// Tanh returns the hyperbolic tangent of x.
func (x *Tensor) Tanh() *Tensor { return x.unary(Args{Mode: tanh, P: 1}) }

// Sigmoid returns 1/(1+e⁻ˣ).
func (x *Tensor) Sigmoid() *Tensor { return x.unary(Args{Mode: sigmoid}) }

// Softplus returns log(1+eˣ).
func (x *Tensor) Softplus() *Tensor { return x.unary(Args{Mode: softplus}) }

// LogSigmoid returns log(1/(1+e⁻ˣ)) without underflow.
func (x *Tensor) LogSigmoid() *Tensor { return x.Neg().Softplus().Neg() }

// SoftClamp returns limit·tanh(x/limit), which is near x at first and never passes ±limit.
func (x *Tensor) SoftClamp(limit float64) *Tensor { return x.unary(Args{Mode: softClamp, P: limit}) }

// Abs returns |x|.
func (x *Tensor) Abs() *Tensor { return x.unary(Args{Mode: abs}) }

// Clamp holds x between low and high. The gradient passes at the limits themselves.
func (x *Tensor) Clamp(low, high float64) *Tensor { return x.unary(Args{Mode: clamp, P: low, Q: high}) }

// ReLU returns max(x, 0).
func (x *Tensor) ReLU() *Tensor { return x.Clamp(0, math.Inf(1)) }

const (
	scaleShift = iota
	sqrt
	exp
	log
	tanh
	softClamp
	sigmoid
	softplus
	abs
	clamp
)

var unaryOp = Define(unary[float32]{}, unary[float64]{})

func (x *Tensor) unary(args Args) *Tensor { return unaryOp.Apply(x.rows, x.cols, args, x) }

type unary[T Float] struct{}

func (unary[T]) Forward(n *Node) {
	x, y := Value[T](n.In[0]), Value[T](n.Out)
	switch n.Mode {
	case scaleShift:
		simd.ScaleShift(y, x, T(n.P), T(n.Q))
	case sqrt:
		simd.Sqrt(y, x)
	case exp:
		simd.Exp(y, x)
	case log:
		simd.Log(y, x)
	case tanh:
		simd.Tanh(y, x)
	case softClamp:
		simd.ScaleShift(y, x, T(1/n.P), 0)
		simd.Tanh(y, y)
		simd.ScaleShift(y, y, T(n.P), 0)
	case sigmoid:
		simd.Sigmoid(y, x)
	case softplus:
		simd.Softplus(y, x)
	case abs:
		simd.Abs(y, x)
	case clamp:
		simd.Clamp(y, x, T(n.P), T(n.Q))
	}
}

func (u unary[T]) Backward(n *Node) {
	x, y, dx, dy := Value[T](n.In[0]), Value[T](n.Out), Grad[T](n.In[0]), Grad[T](n.Out)
	switch n.Mode {
	case scaleShift:
		simd.Axpy(dx, T(n.P), dy)
	case sqrt:
		simd.Div(dy, dy, y)
		simd.Axpy(dx, 0.5, dy)
	case exp:
		simd.MulAdd(dx, dy, y, dx)
	case log:
		simd.Div(dy, dy, x)
		addTo(dx, dy)
	case clamp:
		stopped := Scratch[T](n, len(x))
		simd.Sub(stopped, x, y)
		simd.Abs(stopped, stopped)
		simd.Gate(stopped, stopped, dy)
		simd.Sub(dy, dy, stopped)
		addTo(dx, dy)
	default:
		simd.MulAdd(dx, dy, u.slope(n, x, y), dx)
	}
}

func (unary[T]) slope(n *Node, x, y []T) []T {
	slope := Scratch[T](n, len(x))
	switch n.Mode {
	case tanh, softClamp:
		simd.Mul(slope, y, y)
		simd.ScaleShift(slope, slope, T(-1/(n.P*n.P)), 1)
	case sigmoid:
		simd.ScaleShift(slope, y, -1, 1)
		simd.Mul(slope, slope, y)
	case softplus:
		simd.Sigmoid(slope, x)
	case abs:
		simd.Less(slope, x, y) // 1 where x is negative
		simd.ScaleShift(slope, slope, -2, 1)
	}
	return slope
}
