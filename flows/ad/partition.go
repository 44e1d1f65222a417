package ad

import "github.com/causalflow/causalflow/internal/simd"

// Partition cuts [-bound, bound] into a bin for each row of x, and returns the
// edges, one row more. Each bin gets the least share, and a softmax of x divides
// the rest. The outer edges are exact. Splines spend most of their time here,
// which is why it is one operation.
func (x *Tensor) Partition(bound, least float64) *Tensor {
	return partitionOp.Apply(x.rows+1, x.cols, Args{P: bound, Q: least}, x)
}

var partitionOp = Define(partition[float32]{}, partition[float64]{})

type partition[T Float] struct{}

// stripBytes is the width of the strips in which a wide tensor is taken, so that all passes over one stay in the cache.
const stripBytes = 1024

// widths returns the least width of a bin, and the length that the softmax divides.
func (partition[T]) widths(n *Node) (least, free T) {
	return T(2 * n.P * n.Q), T(2 * n.P * (1 - n.Q*float64(n.In[0].rows)))
}

func (p partition[T]) Forward(n *Node) {
	x, edges := valueMatrix[T](n.In[0]), valueMatrix[T](n.Out)
	least, free := p.widths(n)
	bins, strip := x.Rows, stripBytes/n.Out.tape.precision.bytes()
	space := Scratch[T](n, (bins+2)*strip)
	simd.Fill(edges.Row(0), T(-n.P))
	simd.Fill(edges.Row(bins), T(n.P))
	for left := 0; left < x.Cols; left += strip {
		cols := min(strip, x.Cols-left)
		sums, scale, start := simd.Dense(space[:bins*cols], bins, cols), space[bins*strip:][:cols], space[(bins+1)*strip:][:cols]
		shiftedExp(sums, x.Slice(0, bins, left, left+cols), scale)
		for i := 1; i < bins; i++ {
			simd.Add(sums.Row(i), sums.Row(i), sums.Row(i-1))
		}
		simd.Fill(scale, free)
		simd.Div(scale, scale, sums.Row(bins-1))
		for i := 1; i < bins; i++ {
			simd.Fill(start, T(-n.P)+T(i)*least)
			simd.MulAdd(edges.Row(i)[left:][:cols], sums.Row(i-1), scale, start)
		}
	}
}

// Backward recovers the softmax from the edges, and so needs no exponentials.
func (p partition[T]) Backward(n *Node) {
	edges, dy, dx := valueMatrix[T](n.Out), gradMatrix[T](n.Out), gradMatrix[T](n.In[0])
	least, free := p.widths(n)
	bins, strip := dx.Rows, stripBytes/n.Out.tape.precision.bytes()
	space := Scratch[T](n, (bins+1)*strip)
	clear(dy.Row(bins))
	for left := 0; left < dx.Cols; left += strip {
		cols := min(strip, dx.Cols-left)
		parts, mean := simd.Dense(space[:bins*cols], bins, cols), space[bins*strip:][:cols]
		for i := range bins {
			simd.Sub(parts.Row(i), edges.Row(i + 1)[left:], edges.Row(i)[left:])
		}
		simd.ScaleShift(parts.Data, parts.Data, 1, -least)
		pull := dy.Slice(1, bins+1, left, left+cols) // becomes the gradient of each bin's width
		clear(mean)
		for i := bins - 2; i >= 0; i-- {
			addTo(pull.Row(i), pull.Row(i+1))
			simd.MulAdd(mean, pull.Row(i), parts.Row(i), mean)
		}
		simd.ScaleShift(mean, mean, 1/free, 0)
		for i := range bins {
			to := dx.Row(i)[left:][:cols]
			simd.Sub(pull.Row(i), pull.Row(i), mean)
			simd.MulAdd(to, pull.Row(i), parts.Row(i), to)
		}
	}
}
