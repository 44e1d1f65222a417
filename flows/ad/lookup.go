package ad

import "github.com/causalflow/causalflow/internal/simd"

// Search treats each column of x as the increasing edges of bins, and returns a
// constant row with the number of the bin that holds that column's value. An
// edge belongs to the bin above it, and the outer bins reach to infinity.
func (x *Tensor) Search(values *Tensor) *Tensor {
	values.mustBe(1, x.cols)
	return searchOp.Apply(1, x.cols, Args{}, x.Detach(), values.Detach())
}

// Pick returns one row that takes from each column of x the element in row index + offset.
func (x *Tensor) Pick(index *Tensor, offset int) *Tensor {
	index.mustBe(1, x.cols)
	return pickOp.Apply(1, x.cols, Args{Mode: offset}, x, index.Detach())
}

var (
	searchOp = Define(search[float32]{}, search[float64]{})
	pickOp   = Define(pick[float32]{}, pick[float64]{})
)

type search[T Float] struct{}

func (search[T]) Forward(n *Node) {
	edges, values, bin := valueMatrix[T](n.In[0]), Value[T](n.In[1]), Value[T](n.Out)
	below := Scratch[T](n, len(bin))
	simd.Fill(bin, T(edges.Rows-2))
	for i := 1; i < edges.Rows-1; i++ {
		simd.Less(below, values, edges.Row(i))
		simd.Sub(bin, bin, below)
	}
}

func (search[T]) Backward(*Node) {} // its inputs are constants

type pick[T Float] struct{}

func (pick[T]) Forward(n *Node) {
	y := Value[T](n.Out)
	x := Value[T](n.In[0])[n.Mode*len(y):]
	for j, row := range Value[T](n.In[1])[:len(y)] {
		y[j] = x[int(row)*len(y)+j]
	}
}

func (pick[T]) Backward(n *Node) {
	dy := Grad[T](n.Out)
	dx := Grad[T](n.In[0])[n.Mode*len(dy):]
	for j, row := range Value[T](n.In[1])[:len(dy)] {
		dx[int(row)*len(dy)+j] += dy[j]
	}
}
