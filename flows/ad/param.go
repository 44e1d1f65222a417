package ad

import (
	"unsafe"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Param is a matrix that outlives tapes: a weight, or other state that is
// saved with the weights. It must not change while a tape reads it.
type Param struct {
	rows, cols int
	double     []float64
	single     []float32
	mask       []float32 // 0 where the element is held at zero; nil if none is
	frozen     bool
}

// NewParam returns a trainable matrix filled by calls to next, or with zeros if next is nil.
func NewParam(rows, cols int, next func() float64) *Param {
	p := &Param{rows: rows, cols: cols, double: make([]float64, rows*cols), single: make([]float32, rows*cols)}
	if next != nil {
		for i := range p.double {
			p.double[i] = next()
		}
		p.Set(p.double)
	}
	return p
}

// Freeze keeps gradients and optimisers away from p, and returns it.
func (p *Param) Freeze() *Param {
	p.frozen = true
	return p
}

// Frozen reports whether Freeze was called.
func (p *Param) Frozen() bool { return p.frozen }

// Mask holds at zero for good each element that is not free, and returns p.
func (p *Param) Mask(free func(row, col int) bool) *Param {
	p.mask = make([]float32, p.Len())
	for i := range p.mask {
		if free(i/p.cols, i%p.cols) {
			p.mask[i] = 1
		}
	}
	p.Set(p.double)
	return p
}

// Rows is the height of the matrix.
func (p *Param) Rows() int { return p.rows }

// Cols is the width of the matrix.
func (p *Param) Cols() int { return p.cols }

// Len is the number of elements.
func (p *Param) Len() int { return len(p.double) }

// Values returns the elements row by row. Change them only through Set.
func (p *Param) Values() []float64 { return p.double }

// Set copies the first Len values into p, but for the masked elements.
func (p *Param) Set(values []float64) {
	copy(p.double, values[:p.Len()])
	for i, free := range p.mask {
		if free == 0 {
			p.double[i] = 0
		}
	}
	simd.Convert(p.single, p.double)
}

// Flatten returns a copy of the elements of all the parameters, in order.
func Flatten(params []*Param) []float64 {
	values := make([]float64, 0, Count(params))
	for _, p := range params {
		values = append(values, p.double...)
	}
	return values
}

// Restore is the reverse of Flatten.
func Restore(params []*Param, values []float64) {
	for _, p := range params {
		p.Set(values)
		values = values[p.Len():]
	}
}

// Count is the number of elements in all the parameters.
func Count(params []*Param) int {
	count := 0
	for _, p := range params {
		count += p.Len()
	}
	return count
}

// Param returns p as a tensor.
func (t *Tape) Param(p *Param) *Tensor {
	data := unsafe.Pointer(unsafe.SliceData(p.double))
	if t.precision == Float32 {
		data = unsafe.Pointer(unsafe.SliceData(p.single))
	}
	x := t.header(p.rows, p.cols, data)
	if t.TrackParams && !p.frozen {
		x.owner = t.root.leaf(p)
	}
	return x
}

// leaf returns the owner of p's gradient.
func (t *Tape) leaf(p *Param) *Tensor {
	leaf := t.leaves[p]
	if leaf == nil {
		leaf = &Tensor{tape: t, rows: p.rows, cols: p.cols, tracked: true}
		leaf.owner, t.leaves[p] = leaf, leaf
	}
	return leaf
}

// Gradient returns the gradient that Backward has found for p since the last
// Reset, row by row. It lives as long as a tensor would.
func (t *Tape) Gradient(p *Param) []float64 {
	gradient := t.Param(p).Grad().Values()
	for i, free := range p.mask {
		gradient[i] *= float64(free)
	}
	return gradient
}
