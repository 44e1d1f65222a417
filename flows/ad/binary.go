package ad

import "github.com/causalflow/causalflow/internal/simd"

// Add returns x + y. Here and in the other element-wise operations, an operand
// with one row or one column is repeated to match the other.
func (x *Tensor) Add(y *Tensor) *Tensor { return x.binary(add, y) }

// Sub returns x - y.
func (x *Tensor) Sub(y *Tensor) *Tensor { return x.binary(sub, y) }

// Mul returns x * y, element by element.
func (x *Tensor) Mul(y *Tensor) *Tensor { return x.binary(mul, y) }

// Div returns x / y, element by element.
func (x *Tensor) Div(y *Tensor) *Tensor { return x.binary(div, y) }

// Less returns a constant that is 1 where x < y and 0 elsewhere.
func (x *Tensor) Less(y *Tensor) *Tensor { return x.Detach().binary(less, y.Detach()) }

// Min returns the smaller of x and y.
func (x *Tensor) Min(y *Tensor) *Tensor { return Where(x.Less(y), x, y) }

// Max returns the larger of x and y.
func (x *Tensor) Max(y *Tensor) *Tensor { return Where(y.Less(x), x, y) }

// Where returns yes where the condition is positive and no elsewhere. Both
// must have finite slopes everywhere, since zero times infinity is not zero.
func Where(condition, yes, no *Tensor) *Tensor {
	rows, cols := max(condition.rows, yes.rows, no.rows), max(condition.cols, yes.cols, no.cols)
	return whereOp.Apply(rows, cols, Args{},
		condition.Detach().Broadcast(rows, cols), yes.Broadcast(rows, cols), no.Broadcast(rows, cols))
}

const (
	add = iota
	sub
	mul
	div
	less
)

var (
	binaryOp = Define(binary[float32]{}, binary[float64]{})
	whereOp  = Define(where[float32]{}, where[float64]{})
)

func (x *Tensor) binary(mode int, y *Tensor) *Tensor {
	rows, cols := max(x.rows, y.rows), max(x.cols, y.cols)
	return binaryOp.Apply(rows, cols, Args{Mode: mode}, x.Broadcast(rows, cols), y.Broadcast(rows, cols))
}

type binary[T Float] struct{}

func (binary[T]) Forward(n *Node) {
	a, b, y := Value[T](n.In[0]), Value[T](n.In[1]), Value[T](n.Out)
	switch n.Mode {
	case add:
		simd.Add(y, a, b)
	case sub:
		simd.Sub(y, a, b)
	case mul:
		simd.Mul(y, a, b)
	case div:
		simd.Div(y, a, b)
	case less:
		simd.Less(y, a, b)
	}
}

func (binary[T]) Backward(n *Node) {
	a, b := Value[T](n.In[0]), Value[T](n.In[1])
	da, db, dy := Grad[T](n.In[0]), Grad[T](n.In[1]), Grad[T](n.Out)
	switch n.Mode {
	case add:
		addTo(da, dy)
		addTo(db, dy)
	case sub:
		addTo(da, dy)
		simd.Sub(db, db, dy)
	case mul:
		simd.MulAdd(da, dy, b, da)
		simd.MulAdd(db, dy, a, db)
	case div:
		simd.Div(dy, dy, b)
		addTo(da, dy)
		simd.Mul(dy, dy, Value[T](n.Out))
		simd.Sub(db, db, dy)
	}
}

type where[T Float] struct{}

func (where[T]) Forward(n *Node) {
	simd.Select(Value[T](n.Out), Value[T](n.In[0]), Value[T](n.In[1]), Value[T](n.In[2]))
}

func (where[T]) Backward(n *Node) {
	dy := Grad[T](n.Out)
	chosen := Scratch[T](n, len(dy))
	simd.Gate(chosen, Value[T](n.In[0]), dy)
	addTo(Grad[T](n.In[1]), chosen)
	simd.Sub(dy, dy, chosen)
	addTo(Grad[T](n.In[2]), dy)
}
