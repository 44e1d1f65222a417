package smooth

import (
	"math"
	"slices"
	"sync"

	"github.com/causalflow/causalflow/internal/simd"
)

// gonum's factorisations take several times as long at these sizes, and they
// are the inner loop of discovery.

type matrix = simd.Matrix[float64]

func newMatrix(rows, cols int) matrix { return simd.Dense(make([]float64, rows*cols), rows, cols) }

// view returns the rows from one up to another, and their first columns.
func view(m matrix, from, to, cols int) matrix { return m.Slice(from, to, 0, cols) }

func columns(m matrix, from, count int) matrix { return m.Slice(0, m.Rows, from, from+count) }

func clone(m matrix) matrix {
	m.Data = slices.Clone(m.Data)
	return m
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// borrow returns a matrix of arbitrary contents, and the function that gives it back.
func borrow(rows, cols int) (matrix, func()) {
	buffer := buffers.Get().(*[]float64)
	*buffer = slices.Grow((*buffer)[:0], rows*cols)
	return simd.Dense((*buffer)[:rows*cols], rows, cols), func() { buffers.Put(buffer) }
}

// panel is the number of rows or columns that plain loops handle between matrix products.
const panel = 8

// cholesky replaces the lower triangle of a symmetric matrix by its factor L,
// and returns the matrix's log-determinant. A pivot lost to rounding is floored.
func cholesky(m matrix) (logDet float64) {
	negated, release := borrow(m.Rows, panel)
	defer release()
	for start := 0; start < m.Rows; start += panel {
		end := min(start+panel, m.Rows)
		var floors [panel]float64
		for j := start; j < end; j++ {
			floors[j-start] = max(1e-13*math.Abs(m.Row(j)[j]), 1e-300)
			for k, value := range m.Row(j)[:start] {
				negated.Data[k*panel+j-start] = -value
			}
		}
		if start > 0 {
			simd.AddMatMul(m.Slice(start, m.Rows, start, end), m.Slice(start, m.Rows, 0, start), negated.Slice(0, start, 0, end-start))
		}
		for j := range end - start {
			own := m.Data[(start+j)*m.Stride+start:][:j+1]
			pivot := max(own[j]-shortDot(own[:j], own), floors[j])
			own[j] = math.Sqrt(pivot)
			over := 1 / own[j]
			logDet += math.Log(pivot)
			for i := start + j + 1; i < m.Rows; i++ {
				below := m.Data[i*m.Stride+start:][:j+1]
				below[j] = (below[j] - shortDot(own[:j], below)) * over
			}
		}
	}
	return logDet
}

func shortDot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for k, value := range a {
		sum += value * b[k]
	}
	return sum
}

// forward replaces b by L⁻¹b.
func forward(l matrix, b []float64) {
	for i := range b {
		b[i] = (b[i] - simd.Dot(b[:i], l.Row(i))) / l.Row(i)[i]
	}
}

// backward replaces b by L⁻ᵀb.
func backward(l matrix, b []float64) {
	for i := len(b) - 1; i >= 0; i-- {
		b[i] /= l.Row(i)[i]
		simd.Axpy(b[:i], -b[i], l.Row(i)[:i])
	}
}

// inverseRoot returns L⁻ᵀ. The dot products of its rows are the entries of (LLᵀ)⁻¹.
func inverseRoot(l matrix) matrix {
	work, release := borrow(l.Rows+2*panel, l.Rows)
	defer release()
	clear(work.Data)
	for start := 0; start < l.Rows; start += panel {
		end := min(start+panel, l.Rows)
		corner, negated := work.Slice(start, end, start, end), work.Slice(l.Rows, l.Rows+end-start, 0, end-start)
		for i := range corner.Rows {
			factors, target := l.Row(start + i)[start:], corner.Row(i)
			target[i] = 1
			for k := range i {
				for j, value := range corner.Row(k)[:k+1] {
					target[j] -= factors[k] * value
				}
			}
			simd.ScaleShift(target, target, 1/factors[i], 0)
			simd.ScaleShift(negated.Row(i), target, -1, 0)
		}
		if start > 0 {
			partial := work.Slice(l.Rows+panel, l.Rows+panel+end-start, 0, start)
			simd.MatMul(partial, l.Slice(start, end, 0, start), work.Slice(0, start, 0, start))
			simd.MatMul(work.Slice(start, end, 0, start), negated, partial)
		}
	}
	root := newMatrix(l.Rows, l.Rows)
	simd.Transpose(root, view(work, 0, l.Rows, l.Rows))
	return root
}

func dotSelf(a []float64) float64 { return simd.Dot(a, a) }
