package simd

import (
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
func (m Matrix[T]) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || min(rows, cols, m.Stride) < 0 ||
		rows > 0 && cols > 0 && len(m.Data) < (rows-1)*m.Stride+cols {
		panic("simd: matrix shapes do not agree")
	}
}

// MatMul sets c to a·b. In every product, c must overlap neither factor.
func MatMul[T Float](c, a, b Matrix[T]) { MatMulBias(c, a, b, nil) }

// MatMulBias sets c to a·b, plus bias[i] throughout row i unless bias is nil.
func MatMulBias[T Float](c, a, b Matrix[T], bias []T) {
	a.mustBe(c.Rows, b.Rows)
	from := start[T]{unsafe.Slice((*T)(unsafe.Pointer(&zero)), 1), 0}
	if bias != nil {
		from = start[T]{bias[:c.Rows], 1}
	}
	multiply(c, factor[T]{a.Data, a.Stride, 1}, b, from)
}

// AddMatMul adds a·b to c.
func AddMatMul[T Float](c, a, b Matrix[T]) {
	a.mustBe(c.Rows, b.Rows)
	multiply(c, factor[T]{a.Data, a.Stride, 1}, b, start[T]{step: resume})
}

// AddMatMulTN adds aᵀ·b to c.
func AddMatMulTN[T Float](c, a, b Matrix[T]) {
	a.mustBe(b.Rows, c.Rows)
	multiply(c, factor[T]{a.Data, 1, a.Stride}, b, start[T]{step: resume})
}

// AddMatMulNT adds a·bᵀ to c: the dot products of a's rows with b's, as in a Gram matrix.
func AddMatMulNT[T Float](c, a, b Matrix[T]) {
	a.mustBe(c.Rows, b.Cols)
	b.mustBe(c.Cols, a.Cols)
	buffer := buffers.Get().(*transposeBuffer)
	defer buffers.Put(buffer)
	// Starting on a cache line keeps each vector within one.
	aligned := unsafe.Pointer(&buffer[-uintptr(unsafe.Pointer(buffer))%64/8])
	width := panelBytes / sizeOf[T]()
	space := unsafe.Slice((*T)(aligned), depth*width)
	for k := 0; k < a.Cols; k += depth {
		kEnd := min(k+depth, a.Cols)
		for j := 0; j < c.Cols; j += width {
			jEnd := min(j+width, c.Cols)
			turned := Matrix[T]{space, kEnd - k, jEnd - j, width}
			Transpose(turned, b.Slice(j, jEnd, k, kEnd))
			AddMatMul(c.Slice(0, c.Rows, j, jEnd), a.Slice(0, a.Rows, k, kEnd), turned)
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

// A start gives row i of a product its first value, bias[i*step].
type start[T Float] struct {
	bias []T
	step int
}

// resume is the step of a product that adds to what c holds.
const resume = -1

var zero float64

func multiply[T Float](c Matrix[T], a factor[T], b Matrix[T], from start[T]) {
	c.mustBe(c.Rows, b.Cols)
	b.mustBe(b.Rows, c.Cols)
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	vector, size := kernelsFor[T](), sizeOf[T]()
	if vector == nil || b.Rows == 0 {
		multiplyPlain(c, a, b, from)
		return
	}
	for k := 0; k < b.Rows; k += depth {
		panels := vector.panels
		for j := 0; j < c.Cols; j += panels[0].width {
			for len(panels) > 1 && panels[0].width > c.Cols-j {
				panels = panels[1:]
			}
			panels[0].run(address(c.Data[j:]), address(a.data[k*a.column:]), address(b.Data[k*b.Stride+j:]),
				address(from.bias), c.Rows, min(c.Cols-j, panels[0].width), min(b.Rows-k, depth),
				c.Stride*size, a.row*size, a.column*size, b.Stride*size, from.step*size)
		}
		from.step = resume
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
