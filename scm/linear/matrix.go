package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/causalflow/causalflow/internal/simd"
)

// A matrix is dense, and unlike gonum's may be empty.
type matrix struct{ simd.Matrix[float64] }

func newMatrix(rows, cols int) matrix { return over(make([]float64, rows*cols), rows, cols) }

func over(data []float64, rows, cols int) matrix { return matrix{simd.Dense(data, rows, cols)} }

func (m matrix) at(i, j int) float64 { return m.Data[i*m.Cols+j] }

func (m matrix) row(i int) []float64 { return m.Data[i*m.Cols:][:m.Cols] }

// rows shares the rows from i up to j.
func (m matrix) rows(i, j int) matrix { return over(m.Data[i*m.Cols:j*m.Cols], j-i, m.Cols) }

func (m matrix) clone() matrix { return over(slices.Clone(m.Data), m.Rows, m.Cols) }

func (m matrix) setPair(i, j int, value float64) { m.row(i)[j], m.row(j)[i] = value, value }

func (m matrix) addToDiagonal(value float64) matrix {
	for i := range m.Rows {
		m.row(i)[i] += value
	}
	return m
}

// addOuter adds weight·v·vᵀ.
func (m matrix) addOuter(weight float64, v []float64) {
	for i, x := range v {
		simd.Axpy(m.row(i), weight*x, v)
	}
}

func (m matrix) transpose() matrix {
	t := newMatrix(m.Cols, m.Rows)
	simd.Transpose(t.Matrix, m.Matrix)
	return t
}

// among copies the given rows and columns.
func (m matrix) among(indices []int) matrix {
	part := newMatrix(len(indices), len(indices))
	for a, i := range indices {
		for b, j := range indices {
			part.row(a)[b] = m.at(i, j)
		}
	}
	return part
}

func (m matrix) times(b matrix) matrix {
	product := newMatrix(m.Rows, b.Cols)
	simd.AddMatMul(product.Matrix, m.Matrix, b.Matrix)
	return product
}

func (m matrix) apply(v []float64) []float64 {
	product := make([]float64, m.Rows)
	for i := range product {
		product[i] = simd.Dot(m.row(i), v)
	}
	return product
}

// around returns m·inner·mᵀ.
func (m matrix) around(inner matrix) matrix {
	product := newMatrix(m.Rows, m.Rows)
	simd.AddMatMulNT(product.Matrix, m.times(inner).Matrix, m.Matrix)
	return product
}

// invertPositive inverts a symmetric matrix in place, if it is positive definite.
func (m matrix) invertPositive() (logDet float64, ok bool) {
	factor, ok := m.cholesky()
	if !ok || m.Rows == 0 {
		return 0, ok
	}
	for i := range m.Rows {
		logDet += 2 * math.Log(m.at(i, i))
	}
	lapack64.Potri(factor)
	for i := range m.Rows {
		for j := range i {
			m.row(i)[j] = m.at(j, i)
		}
	}
	return logDet, true
}

// solvePositive returns m⁻¹·v, if m is positive definite. It destroys m.
func (m matrix) solvePositive(v []float64) ([]float64, bool) {
	factor, ok := m.cholesky()
	solution := slices.Clone(v)
	if ok {
		lapack64.Potrs(factor, blas64.General{Rows: len(v), Cols: 1, Stride: 1, Data: solution})
	}
	return solution, ok
}

func (m matrix) cholesky() (blas64.Triangular, bool) {
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: m.Rows, Stride: max(1, m.Cols), Data: m.Data})
	// Rounding can leave a singular matrix a tiny positive pivot, on one processor and not on another.
	const rounding = 1e-14
	for j := 0; ok && j < m.Rows; j++ {
		explained := 0.0
		for i := range j {
			explained += m.at(i, j) * m.at(i, j)
		}
		ok = m.at(j, j)*m.at(j, j) > rounding*explained
	}
	return factor, ok
}

func (m matrix) isPositive() bool {
	_, ok := m.clone().cholesky()
	return ok
}

// invert inverts a square matrix in place, if it is not singular.
func (m matrix) invert() bool {
	general := blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols, Data: m.Data}
	pivots := make([]int, m.Rows)
	return lapack64.Getrf(general, pivots) && lapack64.Getri(general, pivots, make([]float64, m.Rows), m.Rows)
}
