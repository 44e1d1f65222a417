package ad

import (
	"sort"

	"github.com/causalflow/causalflow/internal/simd"
)

// MatMul returns the matrix product x·y.
func (x *Tensor) MatMul(y *Tensor) *Tensor {
	y.mustBe(x.cols, y.cols)
	return productOp.Apply(x.rows, y.cols, Args{}, x, y)
}

// A Layer holds the options of Dense.
type Layer struct {
	// ReLU applies max(·, 0) to the result, which is cheaper here than apart.
	ReLU bool

	// Zeros, if set, tells where the weights are zero for good, to skip those parts.
	Zeros *Staircase
}

// Dense returns weights·x + bias, for a column of biases. If x has fewer rows
// than the weights have columns, the rest of its rows count as zero.
func Dense(weights, bias, x *Tensor, layer Layer) *Tensor {
	bias.mustBe(weights.rows, 1)
	x.mustBe(min(x.rows, weights.cols), x.cols)
	args := Args{Ref: layer.Zeros}
	if layer.ReLU {
		args.Mode = rectified
	}
	return productOp.Apply(weights.rows, x.cols, args, weights, x, bias)
}

// A Staircase bounds the free elements of a masked matrix from above and from
// the right. It saves most when the mask is block lower triangular.
type Staircase struct {
	ends  []int // row i and all above it are zero from this column on
	bands []band
}

// A band is a range of columns that are zero above a row.
type band struct{ left, right, top int }

// bandWidth is a multiple of the kernels' vectors.
const bandWidth = 32

// Staircase describes p's mask. It is nil if there is none.
func (p *Param) Staircase() *Staircase {
	if p.mask == nil {
		return nil
	}
	s, end := &Staircase{}, 0
	for i := range p.rows {
		for j := end; j < p.cols; j++ {
			if p.mask[i*p.cols+j] != 0 {
				end = j + 1
			}
		}
		s.ends = append(s.ends, end)
	}
	for left := 0; left < p.cols; left += bandWidth {
		s.bands = append(s.bands, band{left, min(left+bandWidth, p.cols), sort.SearchInts(s.ends, left+1)})
	}
	return s
}

const rectified = 1

var productOp = Define(product[float32]{}, product[float64]{})

type product[T Float] struct{}

func (product[T]) Forward(n *Node) {
	w, x := valueMatrix[T](n.In[0]), valueMatrix[T](n.In[1])
	p := simd.Product[T]{ReLU: n.Mode == rectified}
	if len(n.In) > 2 {
		p.Bias = Value[T](n.In[2])
	}
	if s, _ := n.Ref.(*Staircase); s != nil {
		p.Ends = s.ends
	}
	w.Cols = x.Rows
	p.NN(valueMatrix[T](n.Out), w, x)
}

func (product[T]) Backward(n *Node) {
	w, x, dy := valueMatrix[T](n.In[0]), valueMatrix[T](n.In[1]), gradMatrix[T](n.Out)
	if n.Mode == rectified {
		simd.Gate(dy.Data, Value[T](n.Out), dy.Data)
	}
	if len(n.In) > 2 && n.In[2].Tracked() {
		addFolded(gradMatrix[T](n.In[2]), dy)
	}
	bands := []band{{0, x.Rows, 0}}
	if s, _ := n.Ref.(*Staircase); s != nil {
		bands = s.bands
	}
	if n.In[1].Tracked() {
		p := simd.Product[T]{Add: !n.In[1].overwriteGrad()}
		dx := gradMatrix[T](n.In[1])
		for _, b := range bands {
			p.TN(rowsOf(dx, b.left, b.right), w.Slice(b.top, w.Rows, b.left, b.right), rowsOf(dy, b.top, w.Rows))
		}
	}
	if n.In[0].Tracked() {
		p := simd.Product[T]{Add: len(bands) != 1 || bands[0] != band{0, w.Cols, 0} || !n.In[0].overwriteGrad()}
		dw := gradMatrix[T](n.In[0])
		for _, b := range bands {
			p.NT(dw.Slice(b.top, w.Rows, b.left, b.right), rowsOf(dy, b.top, w.Rows), rowsOf(x, b.left, b.right))
		}
	}
}

func rowsOf[T Float](m simd.Matrix[T], top, bottom int) simd.Matrix[T] {
	return m.Slice(top, bottom, 0, m.Cols)
}
