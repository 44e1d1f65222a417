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

// cholesky replaces the lower triangle of a symmetric matrix by its factor L,
// and returns the matrix's log-determinant. A pivot lost to rounding is floored.
func cholesky(m matrix) (logDet float64) {
	for i := range m.Rows {
		target := m.Row(i)
		for j := range i {
			earlier := m.Row(j)
			target[j] = (target[j] - simd.Dot(earlier[:j], target)) / earlier[j]
		}
		pivot := max(target[i]-simd.Dot(target[:i], target), 1e-13*math.Abs(target[i]), 1e-300)
		target[i] = math.Sqrt(pivot)
		logDet += math.Log(pivot)
	}
	return logDet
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
	root := newMatrix(l.Rows, l.Rows)
	// Column by column, so that successive dot products do not wait for each other.
	for i := range l.Rows {
		factors, over := l.Row(i), 1/l.Row(i)[i]
		for j := range i {
			target := root.Row(j)
			target[i] = -over * simd.Dot(target[j:i], factors[j:])
		}
		root.Row(i)[i] = over
	}
	return root
}

func dotSelf(a []float64) float64 { return simd.Dot(a, a) }
