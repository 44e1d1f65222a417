package ad

import "github.com/causalflow/causalflow/internal/simd"

// SumRows adds the rows together into one: a total for each observation.
func (x *Tensor) SumRows() *Tensor {
	if x.rows == 1 {
		return x
	}
	return sumOp.Apply(1, x.cols, Args{}, x)
}

// SumCols adds the columns together into one: a total for each feature.
func (x *Tensor) SumCols() *Tensor { return sumOp.Apply(x.rows, 1, Args{}, x) }

// Sum adds all the elements into a 1×1 tensor.
func (x *Tensor) Sum() *Tensor { return x.Reshape(1, x.Len()).SumCols() }

// CumSum returns one row more than x has: row i is the sum of x's rows before i.
func (x *Tensor) CumSum() *Tensor { return cumSumOp.Apply(x.rows+1, x.cols, Args{}, x) }

// Softmax turns each column into positive shares that add up to one.
func (x *Tensor) Softmax() *Tensor { return softmaxOp.Apply(x.rows, x.cols, Args{}, x) }

// LogSumExp returns, as one row, the logarithm of each column's sum of exponentials.
func (x *Tensor) LogSumExp() *Tensor {
	largest := x.Row(0).Detach()
	for i := 1; i < x.rows; i++ {
		largest = largest.Max(x.Row(i).Detach())
	}
	return x.Sub(largest).Exp().SumRows().Log().Add(largest)
}

var (
	sumOp     = Define(sum[float32]{}, sum[float64]{})
	cumSumOp  = Define(cumSum[float32]{}, cumSum[float64]{})
	softmaxOp = Define(softmax[float32]{}, softmax[float64]{})
)

type sum[T Float] struct{}

func (sum[T]) Forward(n *Node) {
	clear(Value[T](n.Out))
	addFolded(valueMatrix[T](n.Out), valueMatrix[T](n.In[0]))
}

func (sum[T]) Backward(n *Node) {
	x := n.In[0]
	repeated := Scratch[T](n, x.Len())
	spread(simd.Dense(repeated, x.rows, x.cols), gradMatrix[T](n.Out))
	addTo(Grad[T](x), repeated)
}

type cumSum[T Float] struct{}

func (cumSum[T]) Forward(n *Node) {
	x, y := valueMatrix[T](n.In[0]), valueMatrix[T](n.Out)
	clear(y.Row(0))
	for i := range x.Rows {
		simd.Add(y.Row(i+1), y.Row(i), x.Row(i))
	}
}

func (cumSum[T]) Backward(n *Node) {
	dx, dy := gradMatrix[T](n.In[0]), gradMatrix[T](n.Out)
	for i := dx.Rows - 1; i >= 0; i-- {
		addTo(dx.Row(i), dy.Row(i+1))
		addTo(dy.Row(i), dy.Row(i+1))
	}
}

type softmax[T Float] struct{}

func (softmax[T]) Forward(n *Node) {
	x, y := valueMatrix[T](n.In[0]), valueMatrix[T](n.Out)
	row := Scratch[T](n, x.Cols)
	shiftedExp(y, x, row)
	clear(row)
	addFolded(simd.Dense(row, 1, x.Cols), y)
	for i := range x.Rows {
		simd.Div(y.Row(i), y.Row(i), row)
	}
}

// shiftedExp sets y to the exponential of x less each column's largest element, which it leaves in largest.
func shiftedExp[T Float](y, x simd.Matrix[T], largest []T) {
	copy(largest, x.Row(0))
	for i := 1; i < x.Rows; i++ {
		simd.Max(largest, largest, x.Row(i))
	}
	for i := range x.Rows {
		simd.Sub(y.Row(i), x.Row(i), largest)
	}
	simd.Exp(y.Data, y.Data)
}

func (softmax[T]) Backward(n *Node) {
	y, dx, dy := valueMatrix[T](n.Out), gradMatrix[T](n.In[0]), gradMatrix[T](n.Out)
	mean := Scratch[T](n, y.Cols)
	clear(mean)
	for i := range y.Rows {
		simd.MulAdd(mean, dy.Row(i), y.Row(i), mean)
	}
	for i := range y.Rows {
		simd.Sub(dy.Row(i), dy.Row(i), mean)
		simd.MulAdd(dx.Row(i), dy.Row(i), y.Row(i), dx.Row(i))
	}
}
