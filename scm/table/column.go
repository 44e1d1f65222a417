// Package table reads and writes typed columns.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/internal/suggest"
)

// A Column is a name and a cell for each row. It never changes.
type Column struct {
	name, source string
	lines        []int
	cells        []string
	values       []float64
	category     bool
}

// NumberColumn makes a column of numbers, where NaN is missing. It keeps values.
func NumberColumn(name string, values []float64) *Column {
	return &Column{name: strings.TrimSpace(name), values: values}
}

// CategoryColumn makes a column whose cells are levels[code], where NaN is missing.
func CategoryColumn(name string, codes []float64, levels []string) *Column {
	cells := make([]string, len(codes))
	for i, code := range codes {
		if !math.IsNaN(code) {
			cells[i] = levels[int(code)]
		}
	}
	return &Column{name: strings.TrimSpace(name), cells: cells, category: true}
}

// TextColumn makes a column that is read as if its cells came from a file.
func TextColumn(name string, cells []string) *Column {
	return &Column{name: strings.TrimSpace(name), cells: cells}
}

// Name is the column's name, without surrounding spaces.
func (c *Column) Name() string { return c.name }

// Len counts the rows.
func (c *Column) Len() int { return max(len(c.cells), len(c.values)) }

func missing(s string) bool { return s == "" || s == "NA" || s == "NaN" || s == "." }

// IsNumeric reports whether the column is mostly numbers.
func (c *Column) IsNumeric() bool {
	balance := 0
	for _, s := range c.cells {
		if s = strings.TrimSpace(s); missing(s) {
			continue
		}
		if _, err := strconv.ParseFloat(s, 64); err != nil {
			balance--
		} else {
			balance++
		}
	}
	return !c.category && balance >= 0
}

// Text is a cell as typed.
func (c *Column) Text(row int) string {
	if c.cells != nil {
		return c.cells[row]
	}
	if math.IsNaN(c.values[row]) {
		return ""
	}
	return strconv.FormatFloat(c.values[row], 'g', -1, 64)
}

// Numbers returns a new slice of the column's values, with NaN for a missing one.
func (c *Column) Numbers() ([]float64, error) {
	out := make([]float64, c.Len())
	copy(out, c.values)
	for i, s := range c.cells {
		var err error
		if s = strings.TrimSpace(s); missing(s) {
			out[i] = math.NaN()
		} else if out[i], err = strconv.ParseFloat(s, 64); err != nil {
			return nil, fmt.Errorf("%s: %q is text in a number column; correct it or leave the cell empty", c.Locate(i), s)
		}
	}
	if i := slices.IndexFunc(out, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("%s: %q is not a finite number; correct it or leave the cell empty", c.Locate(i), c.Text(i))
	}
	return out, nil
}

// Categories returns the sorted levels and each row's index among them, or NaN.
func (c *Column) Categories() (codes []float64, levels []string) {
	for i := range c.Len() {
		if s := strings.TrimSpace(c.Text(i)); !missing(s) {
			levels = append(levels, s)
		}
	}
	slices.Sort(levels)
	levels = slices.Clone(slices.Compact(levels))
	codes, _ = c.Codes(levels)
	return codes, levels
}

// Codes returns each row's index among known levels, or NaN, and refuses any other level.
func (c *Column) Codes(levels []string) ([]float64, error) {
	index := map[string]int{}
	for i, level := range levels {
		index[level] = i
	}
	codes := make([]float64, c.Len())
	for i := range codes {
		s := strings.TrimSpace(c.Text(i))
		code, ok := index[s]
		switch {
		case ok:
			codes[i] = float64(code)
		case missing(s):
			codes[i] = math.NaN()
		default:
			return nil, fmt.Errorf("%s: %q is not a known level; choose from %s", c.Locate(i), s, suggest.List(levels))
		}
	}
	return codes, nil
}

// Locate words a cell's place for a message.
func (c *Column) Locate(row int) string {
	if c.lines == nil {
		return fmt.Sprintf("row %d, column %q", row+1, c.name)
	}
	return fmt.Sprintf("%s, line %d, column %q", c.source, c.lines[row], c.name)
}

// Replace returns the column with new numbers. Unchanged cells stay as typed.
func (c *Column) Replace(values []float64) *Column {
	old, _ := c.Numbers()
	return c.keeping(NumberColumn(c.name, values), old, values)
}

// ReplaceCodes is Replace for categories.
func (c *Column) ReplaceCodes(codes []float64, levels []string) *Column {
	old, _ := c.Codes(levels)
	return c.keeping(CategoryColumn(c.name, codes, levels), old, codes)
}

func (c *Column) keeping(next *Column, old, values []float64) *Column {
	cells := make([]string, len(values))
	for i := range cells {
		if cells[i] = next.Text(i); old != nil && old[i] == values[i] {
			cells[i] = c.Text(i)
		}
	}
	return &Column{name: c.name, source: c.source, lines: c.lines, cells: cells, category: next.category}
}

func (c *Column) take(rows []int) *Column {
	out := *c
	out.lines, out.cells, out.values = pick(c.lines, rows), pick(c.cells, rows), pick(c.values, rows)
	return &out
}
