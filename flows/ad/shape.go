package ad

import (
	"fmt"
	"unsafe"

	"github.com/causalflow/causalflow/internal/simd"
)

// view shares x's elements and their gradient, from the given offset on.
func (x *Tensor) view(offset, rows, cols int) *Tensor {
	if rows*cols == 0 {
		return x.tape.Empty(rows, cols) // a pointer just past x would upset the garbage collector
	}
	v := x.tape.header(rows, cols, unsafe.Add(x.data, offset*x.tape.precision.bytes()))
	v.lender, v.owner, v.offset = x.lender, x.owner, x.offset+offset
	return v
}

// Slice returns rows [from, to) of x without copying them.
func (x *Tensor) Slice(from, to int) *Tensor {
	if from < 0 || to < from || to > x.rows {
		panic(fmt.Sprintf("ad: rows [%d, %d) of a tensor with %d", from, to, x.rows))
	}
	if to-from == x.rows {
		return x
	}
	return x.view(from*x.cols, to-from, x.cols)
}

// Row returns row i of x without copying it.
func (x *Tensor) Row(i int) *Tensor { return x.Slice(i, i+1) }

// Reshape returns the same elements in another shape without copying them.
func (x *Tensor) Reshape(rows, cols int) *Tensor {
	if rows < 0 || cols < 0 || rows*cols != x.Len() {
		panic(fmt.Sprintf("ad: a %d×%d tensor cannot become %d×%d", x.rows, x.cols, rows, cols))
	}
	return x.view(0, rows, cols)
}

// Assign fills x, a part of an Empty tensor, with y. Each part may be assigned
// once, before it is read, and the whole is then differentiable.
func (x *Tensor) Assign(y *Tensor) {
	x.mustBe(y.rows, y.cols)
	concatOp.into(x.view(0, x.rows, x.cols), Args{}, y)
}

// Concat stacks the rows of the tensors, skipping any that is nil.
func Concat(tensors ...*Tensor) *Tensor {
	parts, rows := make([]*Tensor, 0, 8), 0
	for _, x := range tensors {
		if x != nil {
			parts, rows = append(parts, x), rows+x.rows
			x.mustBe(x.rows, parts[0].cols)
		}
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return concatOp.Apply(rows, parts[0].cols, Args{}, parts...)
}

// Gather returns the listed rows of x, which may repeat; a negative number gives a row of zeros.
func (x *Tensor) Gather(rows []int) *Tensor {
	return gatherOp.Apply(len(rows), x.cols, Args{Index: rows}, x)
}

// Broadcast repeats a single row, a single column or both to fill a shape.
func (x *Tensor) Broadcast(rows, cols int) *Tensor {
	if x.rows == rows && x.cols == cols {
		return x
	}
	if x.rows != rows && x.rows != 1 || x.cols != cols && x.cols != 1 {
		x.mustBe(rows, cols)
	}
	return broadcastOp.Apply(rows, cols, Args{}, x)
}

// Transpose returns xᵀ.
func (x *Tensor) Transpose() *Tensor { return transposeOp.Apply(x.cols, x.rows, Args{}, x) }

var (
	concatOp    = Define(concat[float32]{}, concat[float64]{})
	gatherOp    = Define(gather[float32]{}, gather[float64]{})
	broadcastOp = Define(broadcast[float32]{}, broadcast[float64]{})
	transposeOp = Define(transpose[float32]{}, transpose[float64]{})
)

type concat[T Float] struct{}

func (concat[T]) Forward(n *Node) {
	y := Value[T](n.Out)
	for _, x := range n.In {
		y = y[copy(y, Value[T](x)):]
	}
}

func (concat[T]) Backward(n *Node) {
	dy := Grad[T](n.Out)
	for _, x := range n.In {
		addTo(Grad[T](x), dy)
		dy = dy[x.Len():]
	}
}

type gather[T Float] struct{}

func (gather[T]) Forward(n *Node) {
	x, y := valueMatrix[T](n.In[0]), valueMatrix[T](n.Out)
	for i, from := range n.Index {
		if from < 0 {
			clear(y.Row(i))
		} else {
			copy(y.Row(i), x.Row(from))
		}
	}
}

func (gather[T]) Backward(n *Node) {
	dx, dy := gradMatrix[T](n.In[0]), gradMatrix[T](n.Out)
	for i, from := range n.Index {
		if from >= 0 {
			addTo(dx.Row(from), dy.Row(i))
		}
	}
}

type broadcast[T Float] struct{}

func (broadcast[T]) Forward(n *Node) { spread(valueMatrix[T](n.Out), valueMatrix[T](n.In[0])) }

func (broadcast[T]) Backward(n *Node) { addFolded(gradMatrix[T](n.In[0]), gradMatrix[T](n.Out)) }

// spread repeats small to fill large.
func spread[T Float](large, small simd.Matrix[T]) {
	for i := range large.Rows {
		if from := small.Row(min(i, small.Rows-1)); small.Cols == large.Cols {
			copy(large.Row(i), from)
		} else {
			simd.Fill(large.Row(i), from[0])
		}
	}
}

// addFolded is the adjoint of spread: it adds each element of large to the one that spread takes it from.
func addFolded[T Float](small, large simd.Matrix[T]) {
	for i := range large.Rows {
		if to := small.Row(min(i, small.Rows-1)); small.Cols == large.Cols {
			addTo(to, large.Row(i))
		} else {
			to[0] += simd.Sum(large.Row(i))
		}
	}
}

type transpose[T Float] struct{}

func (transpose[T]) Forward(n *Node) { simd.Transpose(valueMatrix[T](n.Out), valueMatrix[T](n.In[0])) }

func (transpose[T]) Backward(n *Node) {
	x := n.In[0]
	turned := Scratch[T](n, x.Len())
	simd.Transpose(simd.Dense(turned, x.rows, x.cols), gradMatrix[T](n.Out))
	addTo(Grad[T](x), turned)
}
