package ad

import (
	"math"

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

// A Staircase covers the free elements of a masked matrix with a few
// rectangles. It saves most when the mask is block lower triangular.
type Staircase struct{ byRows, byColumns []rectangle }

type rectangle struct{ top, bottom, left, right int }

// The sizes of a staircase's steps are multiples of the kernels' blocks.
const stepHeight, stepWidth = 24, 32

// Staircase describes p's mask. It is nil if there is none.
func (p *Param) Staircase() *Staircase {
	if p.mask == nil {
		return nil
	}
	s := &Staircase{}
	for top := 0; top < p.rows; top += stepHeight {
		band := rectangle{top, min(top+stepHeight, p.rows), 0, p.cols}
		band.right = p.freePart(band).right
		s.byRows = append(s.byRows, band)
	}
	for left := 0; left < p.cols; left += stepWidth {
		band := rectangle{0, p.rows, left, min(left+stepWidth, p.cols)}
		band.top = p.freePart(band).top
		s.byColumns = append(s.byColumns, band)
	}
	return s
}

// freePart lowers the top of r and draws in its right side, as far as only masked elements are lost.
func (p *Param) freePart(r rectangle) rectangle {
	free := rectangle{r.bottom, r.bottom, r.left, r.left}
	for i := r.top; i < r.bottom; i++ {
		for j := r.left; j < r.right; j++ {
			if p.mask[i*p.cols+j] != 0 {
				free.top, free.right = min(free.top, i), max(free.right, j+1)
			}
		}
	}
	return free
}

const rectified = 1

var productOp = Define(product[float32]{}, product[float64]{})

type product[T Float] struct{}

func (product[T]) Forward(n *Node) {
	w, x, y := valueMatrix[T](n.In[0]), valueMatrix[T](n.In[1]), valueMatrix[T](n.Out)
	bands := []rectangle{{0, w.Rows, 0, x.Rows}}
	if s, _ := n.Ref.(*Staircase); s != nil {
		bands = s.byRows
	}
	for _, r := range bands {
		var bias []T
		if len(n.In) > 2 {
			bias = Value[T](n.In[2])[r.top:]
		}
		simd.MatMulBias(rowsOf(y, r.top, r.bottom), w.Slice(r.top, r.bottom, 0, r.right), rowsOf(x, 0, r.right), bias)
	}
	if n.Mode == rectified {
		simd.Clamp(y.Data, y.Data, 0, T(math.Inf(1)))
	}
}

func (product[T]) Backward(n *Node) {
	w, x := valueMatrix[T](n.In[0]), valueMatrix[T](n.In[1])
	dw, dx, dy := gradMatrix[T](n.In[0]), gradMatrix[T](n.In[1]), gradMatrix[T](n.Out)
	if n.Mode == rectified {
		simd.Gate(dy.Data, Value[T](n.Out), dy.Data)
	}
	if len(n.In) > 2 && n.In[2].Tracked() {
		addFolded(gradMatrix[T](n.In[2]), dy)
	}
	bands := []rectangle{{0, w.Rows, 0, x.Rows}}
	if s, _ := n.Ref.(*Staircase); s != nil {
		bands = s.byColumns
	}
	for _, r := range bands {
		below := rowsOf(dy, r.top, r.bottom)
		if dx.Data != nil {
			simd.AddMatMulTN(rowsOf(dx, r.left, r.right), w.Slice(r.top, r.bottom, r.left, r.right), below)
		}
		if dw.Data != nil {
			simd.AddMatMulNT(dw.Slice(r.top, r.bottom, r.left, r.right), below, rowsOf(x, r.left, r.right))
		}
	}
}

func rowsOf[T Float](m simd.Matrix[T], top, bottom int) simd.Matrix[T] {
	return m.Slice(top, bottom, 0, m.Cols)
}
