package simd

import (
	"math"
	"sync"
	"unsafe"
)

// A Matrix lays rows over a slice: element (i, j) is Data[i*Stride+j].
type Matrix[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// Dense views data as rows that follow each other without gaps.
func Dense[T Float](data []T, rows, cols int) Matrix[T] { return Matrix[T]{data, rows, cols, cols} }

// Row returns row i.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Slice views rows [top, bottom) and columns [left, right).
func (m Matrix[T]) Slice(top, bottom, left, right int) Matrix[T] {
	return Matrix[T]{m.Data[min(top*m.Stride+left, len(m.Data)):], bottom - top, right - left, m.Stride}
}

// mustBe guards the assembly, which checks no bounds.
func (m *Matrix[T]) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || min(rows, cols, m.Stride) < 0 ||
		rows > 0 && cols > 0 && len(m.Data) < (rows-1)*m.Stride+cols {
		panic("simd: matrix shapes do not agree")
	}
}

// A Product describes a matrix product with more to it than MatMul's. In every
// product, c must overlap neither factor.
type Product[T Float] struct {
	// Add keeps what c holds, and adds to it.
	Add bool

	// Bias, if set and Add is not, is added to the rows: Bias[i] throughout row i.
	Bias []T

	// Ends, if set, never falls, and says that row i of a is zero from column Ends[i] on.
	Ends []int

	// ReLU replaces negative results by zero.
	ReLU bool
}

// MatMul sets c to a·b.
func MatMul[T Float](c, a, b Matrix[T]) { (&Product[T]{}).NN(c, a, b) }

// AddMatMul adds a·b to c.
func AddMatMul[T Float](c, a, b Matrix[T]) { (&Product[T]{Add: true}).NN(c, a, b) }

// AddMatMulTN adds aᵀ·b to c.
func AddMatMulTN[T Float](c, a, b Matrix[T]) { (&Product[T]{Add: true}).TN(c, a, b) }

// AddMatMulNT adds a·bᵀ to c: the dot products of a's rows with b's, as in a Gram matrix.
func AddMatMulNT[T Float](c, a, b Matrix[T]) { (&Product[T]{Add: true}).NT(c, a, b) }

// NN computes c from a·b.
func (p *Product[T]) NN(c, a, b Matrix[T]) {
	a.mustBe(c.Rows, b.Rows)
	p.multiply(&c, factor[T]{a.Data, a.Stride, 1}, &b)
}

// TN computes c from aᵀ·b.
func (p *Product[T]) TN(c, a, b Matrix[T]) {
	a.mustBe(b.Rows, c.Rows)
	p.multiply(&c, factor[T]{a.Data, 1, a.Stride}, &b)
}

// NT computes c from a·bᵀ. It does not use Ends.
func (p *Product[T]) NT(c, a, b Matrix[T]) {
	a.mustBe(c.Rows, b.Cols)
	b.mustBe(c.Cols, a.Cols)
	buffer := buffers.Get().(*transposeBuffer)
	defer buffers.Put(buffer)
	// Starting on a cache line keeps each vector within one.
	aligned := unsafe.Pointer(&buffer[-uintptr(unsafe.Pointer(buffer))%64/8])
	width := panelBytes / sizeOf[T]()
	space := unsafe.Slice((*T)(aligned), depth*width)
	for k := 0; k < max(a.Cols, 1); k += depth {
		kEnd := min(k+depth, a.Cols)
		part := Product[T]{Add: p.Add || k > 0, Bias: p.Bias, ReLU: p.ReLU && kEnd == a.Cols}
		for j := 0; j < c.Cols; j += width {
			jEnd := min(j+width, c.Cols)
			turned := Matrix[T]{space, kEnd - k, jEnd - j, width}
			Transpose(turned, b.Slice(j, jEnd, k, kEnd))
			part.NN(c.Slice(0, c.Rows, j, jEnd), a.Slice(0, a.Rows, k, kEnd), turned)
		}
	}
}

// A panel of b, depth rows of panelBytes, stays in the first-level cache while a passes by.
const (
	depth      = 128
	panelBytes = 256
)

type transposeBuffer [(depth*panelBytes + 64) / 8]float64

var buffers = sync.Pool{New: func() any { return new(transposeBuffer) }}

// A factor is a left operand, transposed or not: element (i, k) is data[i*row+k*column].
type factor[T Float] struct {
	data        []T
	row, column int
}

// resume, as the step between biases, makes a kernel start from what c holds.
const resume = -1

var zero float64

func (p *Product[T]) multiply(c *Matrix[T], a factor[T], b *Matrix[T]) {
	c.mustBe(c.Rows, b.Cols)
	b.mustBe(b.Rows, c.Cols)
	if p.Bias != nil && len(p.Bias) < c.Rows || p.Ends != nil && len(p.Ends) < c.Rows {
		panic("simd: a product needs a bias and an end for every row")
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	vector, size := kernelsFor[T](), sizeOf[T]()
	if vector == nil || b.Rows == 0 {
		p.multiplyPlain(c, a, b)
		return
	}
	bias, biasStep := address(p.Bias), size
	if p.Bias == nil {
		bias, biasStep = (*byte)(unsafe.Pointer(&zero)), 0
	}
	for k := 0; k < b.Rows; k += depth {
		if p.Add || k > 0 {
			biasStep = resume
		}
		panels, floor := vector.panels, either(p.ReLU && k+depth >= b.Rows, 0, math.Inf(-1))
		for j := 0; j < c.Cols; j += panels[0].width {
			for len(panels) > 1 && panels[0].width > c.Cols-j {
				panels = panels[1:]
			}
			panels[0].run(address(c.Data[j:]), address(a.data[k*a.column:]), address(b.Data[k*b.Stride+j:]),
				bias, unsafe.SliceData(p.Ends), c.Rows, min(c.Cols-j, panels[0].width), min(b.Rows-k, depth), k,
				c.Stride*size, a.row*size, a.column*size, b.Stride*size, biasStep, floor)
		}
	}
}

// Transpose sets dst to aᵀ. They must not overlap.
func Transpose[T Float](dst, a Matrix[T]) {
	dst.mustBe(a.Cols, a.Rows)
	a.mustBe(dst.Cols, dst.Rows)
	vector, size, done := kernelsFor[T](), sizeOf[T](), 0
	if height := 32 / size; vector != nil && a.Rows >= height && a.Cols > 0 {
		done = a.Cols &^ (height/2 - 1)
		for i := 0; i < a.Rows; i += height {
			top := min(i, a.Rows-height) // the last strip may overlap the one before
			vector.transpose(address(dst.Data[top:]), address(a.Row(top)), done, dst.Stride*size, a.Stride*size)
		}
	}
	for i := 0; i < a.Rows && done < a.Cols; i++ {
		for j, v := range a.Row(i)[done:] {
			dst.Data[(done+j)*dst.Stride+i] = v
		}
	}
}
