package simd

import "math"

// multiplyPlain is multiply in plain Go.
func (p *Product[T]) multiplyPlain(c *Matrix[T], a factor[T], b *Matrix[T]) {
	for i := 0; i < c.Rows && !p.Add; i++ {
		if p.Bias == nil {
			clear(c.Row(i))
		} else {
			Fill(c.Row(i), p.Bias[i])
		}
	}
	for top := 0; top < c.Rows; top += 2 {
		bottom, terms := min(top+2, c.Rows), b.Rows
		if p.Ends != nil {
			terms = min(terms, p.Ends[bottom-1])
		}
		a.addRows(c, b, top, bottom, terms)
	}
	for i := 0; i < c.Rows && p.ReLU; i++ {
		Clamp(c.Row(i), c.Row(i), 0, T(math.Inf(1)))
	}
}

// addRows adds the leading terms of a·b to one or two rows of c.
func (a factor[T]) addRows(c, b *Matrix[T], top, bottom, terms int) {
	k := 0
	for ; k+4 <= terms && bottom-top == 2; k += 4 {
		addBlock(c.Row(top), c.Row(top+1), a.four(top, k), a.four(top+1, k), b.Data[k*b.Stride:], b.Stride)
	}
	for ; k < terms; k++ {
		for i := top; i < bottom; i++ {
			Axpy(c.Row(i), a.data[i*a.row+k*a.column], b.Row(k))
		}
	}
}

type quad[T Float] struct{ k0, k1, k2, k3 T }

// four returns elements (i, k) to (i, k+3).
func (a factor[T]) four(i, k int) quad[T] {
	from := a.data[i*a.row+k*a.column:]
	return quad[T]{from[0], from[a.column], from[2*a.column], from[3*a.column]}
}

// addBlock adds four rows of b to two rows of c: sixteen operations for eight
// memory accesses, with all the factors in registers and no bounds checks.
func addBlock[T Float](c0, c1 []T, p, q quad[T], b []T, stride int) {
	n := len(c0)
	c1 = c1[:n]
	b0, b1, b2, b3 := b[:n], b[stride:][:n], b[2*stride:][:n], b[3*stride:][:n]
	for j := range c0 {
		x0, x1, x2, x3 := b0[j], b1[j], b2[j], b3[j]
		c0[j] = c0[j] + p.k0*x0 + p.k1*x1 + p.k2*x2 + p.k3*x3
		c1[j] = c1[j] + q.k0*x0 + q.k1*x1 + q.k2*x2 + q.k3*x3
	}
}
