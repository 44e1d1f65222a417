package simd

// multiplyPlain is multiply in plain Go. It adds four rows of b to two rows of
// c at a time: sixteen operations for eight memory accesses, and no bounds checks.
func multiplyPlain[T Float](c Matrix[T], a factor[T], b Matrix[T], from start[T]) {
	for i := 0; i < c.Rows && from.step != resume; i++ {
		Fill(c.Row(i), from.bias[i*from.step])
	}
	rows, terms := c.Rows&^1, b.Rows&^3
	for i := 0; i < rows; i += 2 {
		for k := 0; k < terms; k += 4 {
			addBlock(c.Row(i), c.Row(i+1), a.four(i, k), a.four(i+1, k), b.Row(k), b.Row(k+1), b.Row(k+2), b.Row(k+3))
		}
	}
	for i := range c.Rows {
		k := terms
		if i == rows {
			k = 0
		}
		for ; k < b.Rows; k++ {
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

func addBlock[T Float](c0, c1 []T, p, q quad[T], b0, b1, b2, b3 []T) {
	n := len(c0)
	c1, b0, b1, b2, b3 = c1[:n], b0[:n], b1[:n], b2[:n], b3[:n]
	for j := range c0 {
		x0, x1, x2, x3 := b0[j], b1[j], b2[j], b3[j]
		c0[j] = c0[j] + p.k0*x0 + p.k1*x1 + p.k2*x2 + p.k3*x3
		c1[j] = c1[j] + q.k0*x0 + q.k1*x1 + q.k2*x2 + q.k3*x3
	}
}
