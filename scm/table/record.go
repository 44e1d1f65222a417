package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// A record is a line of text or a row of a sheet, before its role is known.
type record struct {
	cells [][]byte
	line  int
}

func (r record) clone() record {
	r.cells = slices.Clone(r.cells)
	text := bytes.Join(r.cells, nil)
	for i, cell := range r.cells {
		r.cells[i], text = text[:len(cell):len(cell)], text[len(cell):]
	}
	return r
}

// text is cell i, trimmed, or nothing if the record is shorter.
func (r record) text(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return trim(string(r.cells[i]))
}

func isBlank(cell []byte) bool {
	return len(cell) == 0 || (cell[0] <= ' ' || cell[0] > '~') && trim(string(cell)) == ""
}

// extent counts the cells up to the last that is filled.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && isBlank(r.cells[n-1]) {
		n--
	}
	return n
}

// opening is the first filled cell, or nil in a blank record.
func (r record) opening() []byte {
	for _, cell := range r.cells {
		if !isBlank(cell) {
			return cell
		}
	}
	return nil
}

func (r record) excerpt() string {
	return excerpt(trim(string(bytes.Join(r.cells, []byte(" ")))))
}

// isMarkup reports whether the record begins like a comment, a code fence or
// Excel's note of the separator.
func (r record) isMarkup() bool {
	first := r.text(0)
	return strings.HasPrefix(first, "#") && !isMissing(first) || strings.HasPrefix(first, "```") || strings.HasPrefix(first, "sep=")
}

// A tally counts a record's cells by kind.
type tally struct {
	numbers, words int
	fractions      int // numbers that are not whole
}

// tally counts the cells in the marked columns, or in all for nil.
func (r record) tally(columns []bool) (t tally) {
	for i := range r.cells {
		if columns != nil && (i >= len(columns) || !columns[i]) {
			continue
		}
		switch text := r.text(i); {
		case isMissing(text):
		case !looksLikeNumber(text):
			t.words++
		case isWhole(text):
			t.numbers++
		default:
			t.numbers++
			t.fractions++
		}
	}
	return t
}

// readSample copies the first records that are not blank.
func readSample(next func() (record, error), limit int) (sample []record, err error) {
	const enoughCells = 1 << 18
	for cells := 0; len(sample) < limit && cells < enoughCells; {
		r, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return sample, err
		}
		if r.opening() != nil {
			sample, cells = append(sample, r.clone()), cells+len(r.cells)
		}
	}
	return sample, nil
}

// usualWidth is the commonest count of cells, and the larger of equals.
func usualWidth(sample []record) (width int) {
	counts := map[int]int{}
	for _, r := range sample {
		n := len(r.cells)
		counts[n]++
		if counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	return width
}

// countComments counts the markup at the top. "#ff0000,1.5" is data.
func countComments(sample []record) int {
	for i, r := range sample {
		isData := !strings.HasPrefix(r.text(0), "# ") && r.text(0) != "#" && r.tally(nil).numbers > 0 &&
			len(r.cells) == len(sample[len(sample)-1].cells)
		if !r.isMarkup() || isData {
			return i
		}
	}
	return len(sample)
}
