package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/causalflow/causalflow/internal/array"
)

// A Column is a name and a cell for each row.
type Column struct {
	name    string
	unnamed bool
	rows    int
	origin  origin

	// A column that was read has typed cells.
	typed    cells
	notation notation
	stored   storage
	parsed   func() *parsed

	// A column that was computed has values: numbers, or indices in levels.
	// One that replaces another has both, and kept marks where the typed cell stands.
	values []float64
	levels []string
	kept   []bool
}

// An origin tells where rows came from.
type origin struct {
	source string
	unit   string // "line" or "row"
	places []int  // the number of each row's line or row
}

// NumberColumn makes a column of numbers, where NaN is missing.
// The caller must not change values afterwards.
func NumberColumn(name string, values []float64) *Column {
	if values == nil {
		values = []float64{}
	}
	return &Column{name: strings.TrimSpace(name), rows: len(values), values: values}
}

// CategoryColumn makes a column whose cells are levels[code], where NaN is missing.
// The caller must not change codes or levels afterwards.
func CategoryColumn(name string, codes []float64, levels []string) *Column {
	c := NumberColumn(name, codes)
	c.levels = levels
	if levels == nil {
		c.levels = []string{}
	}
	return c
}

// TextColumn makes a column whose cells are understood as those of a file would be.
func TextColumn(name string, cells []string) *Column {
	var w cellWriter
	for _, cell := range cells {
		w.add(cell)
	}
	c := Column{name: strings.TrimSpace(name)}.withCells(w.finish(), len(cells))
	c.notation = survey(c).notation(likelyPoint)
	return c
}

// withCells returns a column like c that holds the given text.
func (c Column) withCells(typed cells, rows int) *Column {
	c.typed, c.rows = typed, rows
	c.parsed = sync.OnceValue(c.parse)
	return &c
}

func (c *Column) named(name string) *Column {
	if name == c.name {
		return c
	}
	renamed := *c
	renamed.name = name
	return &renamed
}

// Name is the column's name, without surrounding spaces.
func (c *Column) Name() string { return c.name }

// Unnamed reports whether the header gave other columns a name but not this
// one, as R and pandas do for row labels. Its Name is then V and its position.
func (c *Column) Unnamed() bool { return c.unnamed }

// Len counts the rows.
func (c *Column) Len() int { return c.rows }

// Text is a cell as it was typed or, if it was computed, in full precision.
func (c *Column) Text(row int) string {
	if text, ok := c.spelled(row); ok {
		return text
	}
	var buffer [32]byte
	return string(appendNumber(buffer[:0], c.values[row]))
}

// spelled returns a cell's text, unless it is a computed number.
func (c *Column) spelled(row int) (string, bool) {
	switch {
	case c.values == nil || c.kept != nil && c.kept[row]:
		return c.typed.at(row), true
	case math.IsNaN(c.values[row]):
		return "", true
	case c.levels != nil:
		return c.levels[int(c.values[row])], true
	}
	return "", false
}

// appendNumber writes the shortest digits that read back as v.
func appendNumber(to []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case size < 1e15 && v == math.Trunc(v):
		return strconv.AppendInt(to, int64(v), 10)
	case size < 1e15 && size >= 1e-5:
		return strconv.AppendFloat(to, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(to, v, 'e', -1, 64)
}

// Locate words a cell's place for a message: cars.csv, line 12, column "mpg".
func (c *Column) Locate(row int) string {
	return fmt.Sprintf("%s, column %q", c.LocateRow(row), c.name)
}

// LocateRow is Locate without the column.
func (c *Column) LocateRow(row int) string {
	if c.origin.places == nil {
		return fmt.Sprintf("row %d", row+1)
	}
	return fmt.Sprintf("%s, %s %d", c.origin.source, c.origin.unit, c.origin.places[row])
}

// Replace returns the column with a new number for each row. A cell whose value
// is unchanged stays as typed, unless it has a decimal comma, thousands marks
// or a unit, which would clash with the new numbers around it.
func (c *Column) Replace(values []float64) *Column {
	next := NumberColumn(c.name, values)
	if c.levels != nil {
		return c.succeededBy(next, nil)
	}
	if c.values != nil {
		return c.succeededBy(next, c.values)
	}
	c.succeededBy(next, c.typedValues())
	if c.parsed().dressed {
		for row, kept := range next.kept {
			plain, ok := parsePlain(c.typed.at(row), '.')
			next.kept[row] = kept && (ok && plain == values[row] || math.IsNaN(values[row]))
		}
	}
	return next
}

// ReplaceCodes is Replace for categories: row i becomes levels[codes[i]].
func (c *Column) ReplaceCodes(codes []float64, levels []string) *Column {
	old, _ := c.Codes(levels) // with other levels than before, no cell is kept
	return c.succeededBy(CategoryColumn(c.name, codes, levels), old)
}

// succeededBy gives next c's place in its file, and c's typed cells wherever
// next's values are the old ones.
func (c *Column) succeededBy(next *Column, old []float64) *Column {
	next.unnamed = c.unnamed
	if next.rows != c.rows {
		return next
	}
	next.origin = c.origin
	if c.typed != nil && old != nil {
		next.typed, next.kept = c.typed, make([]bool, c.rows)
		for row, v := range next.values {
			same := v == old[row] || math.IsNaN(v) && math.IsNaN(old[row])
			next.kept[row] = same && (c.values == nil || c.kept[row])
		}
	}
	return next
}

func (c *Column) take(rows []int) *Column {
	out := *c
	out.origin.places = array.Pick(c.origin.places, rows)
	out.values, out.kept = array.Pick(c.values, rows), array.Pick(c.kept, rows)
	var w cellWriter
	if c.typed != nil {
		for _, row := range rows {
			w.add(c.typed.at(row))
		}
	}
	return out.withCells(w.finish(), len(rows))
}
