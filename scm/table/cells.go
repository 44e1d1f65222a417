package table

import (
	"context"

	"github.com/causalflow/causalflow/internal/parallel"
)

// pageRows is the unit of storage and of parallel work.
const pageRows = 1 << 12

// cells hold a column's text in pages of pageRows, so that a million cells
// are a few hundred allocations with no pointers for the collector to follow.
type cells []page

type page struct {
	text   string
	bounds []uint32 // cell i is text[bounds[i]:bounds[i+1]]
}

func (c cells) at(row int) string {
	p, i := &c[uint(row)/pageRows], uint(row)%pageRows
	return p.text[p.bounds[i]:p.bounds[i+1]]
}

// A cellWriter gathers cells, and can be used again after finish.
type cellWriter struct {
	full   cells
	text   []byte // append the next cell here, then call endCell
	bounds []uint32
}

func (w *cellWriter) add(cell string) {
	w.text = append(w.text, cell...)
	w.endCell()
}

func (w *cellWriter) endCell() {
	w.bounds = append(w.bounds, uint32(len(w.text)))
	if len(w.bounds) == pageRows {
		w.endPage()
	}
}

func (w *cellWriter) endPage() {
	bounds := make([]uint32, 1, len(w.bounds)+1)
	w.full = append(w.full, page{string(w.text), append(bounds, w.bounds...)})
	w.text, w.bounds = w.text[:0], w.bounds[:0]
}

func (w *cellWriter) finish() cells {
	if len(w.bounds) > 0 {
		w.endPage()
	}
	full := w.full
	w.full = nil
	return full
}

// inParallel runs n tasks that are brief and cannot fail.
func inParallel(n int, task func(i int)) {
	_ = parallel.For(context.Background(), n, func(i int) error {
		task(i)
		return nil
	})
}
