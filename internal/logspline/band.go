package logspline

import "math"

// A vector has a number for each term of the spline.
type vector [terms]float64

func (v *vector) dot(u *vector) (sum float64) {
	for j := range v {
		sum += v[j] * u[j]
	}
	return sum
}

// window returns the product of b with the four elements from k onward.
func (v *vector) window(k int, b *[4]float64) float64 {
	w := v[k : k+4]
	return w[0]*b[0] + w[1]*b[1] + w[2]*b[2] + w[3]*b[3]
}

// add adds scale times b to the four elements from k onward.
func (v *vector) add(k int, b *[4]float64, scale float64) {
	w := v[k : k+4]
	w[0] += scale * b[0]
	w[1] += scale * b[1]
	w[2] += scale * b[2]
	w[3] += scale * b[3]
}

// A band is a symmetric matrix whose element (j, j+d) is at [j][d]. Three
// spare rows save the factorisation a test at the edge.
type band [terms + 3][4]float64

// addOuter adds scale times b's outer product to the block from (k, k) onward.
func (m *band) addOuter(k int, b *[4]float64, scale float64) {
	rows := m[k : k+4]
	s0, s1, s2 := scale*b[0], scale*b[1], scale*b[2]
	rows[0][0] += s0 * b[0]
	rows[0][1] += s0 * b[1]
	rows[0][2] += s0 * b[2]
	rows[0][3] += s0 * b[3]
	rows[1][0] += s1 * b[1]
	rows[1][1] += s1 * b[2]
	rows[1][2] += s1 * b[3]
	rows[2][0] += s2 * b[2]
	rows[2][1] += s2 * b[3]
	rows[3][0] += scale * b[3] * b[3]
}

// factor replaces m by its LDLᵀ factors and returns its log-determinant.
func (m *band) factor() (logDet float64) {
	product := 1.0
	for j := range terms {
		row, next := m[j], m[j+1:j+4]
		over := 1 / row[0]
		r1, r2, r3 := row[1]*over, row[2]*over, row[3]*over
		next[0][0] -= r1 * row[1]
		next[0][1] -= r1 * row[2]
		next[0][2] -= r1 * row[3]
		next[1][0] -= r2 * row[2]
		next[1][1] -= r2 * row[3]
		next[2][0] -= r3 * row[3]
		m[j] = [4]float64{row[0], r1, r2, r3}
		// Seven pivots share a logarithm, and cannot overflow.
		product *= row[0]
		if j%7 == 6 || j == terms-1 {
			logDet, product = logDet+math.Log(product), 1
		}
	}
	return logDet
}

// solve returns the solution of m·x = v, for a factored m.
func (m *band) solve(v vector) vector {
	for j := range terms {
		for d := 1; d < 4 && j+d < terms; d++ {
			v[j+d] -= m[j][d] * v[j]
		}
	}
	for j := terms - 1; j >= 0; j-- {
		v[j] /= m[j][0]
		for d := 1; d < 4 && j+d < terms; d++ {
			v[j] -= m[j][d] * v[j+d]
		}
	}
	return v
}
