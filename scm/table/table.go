package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/suggest"
)

// A Table is a list of named columns of one length.
type Table struct {
	source   string
	columns  []*Column
	index    map[string]int
	warnings []string
}

// New makes a table of columns that have distinct names and equal lengths.
func New(columns ...*Column) (*Table, error) {
	t := (&Table{source: "the table"}).With()
	for i, c := range columns {
		if t.Has(c.name) {
			return nil, fmt.Errorf("two columns are named %q; rename one", c.name)
		}
		if first := columns[0]; c.Len() != first.Len() {
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d", c.name, c.Len(), first.name, first.Len())
		}
		t.index[c.name] = i
	}
	t.columns = slices.Clone(columns)
	return t, nil
}

// Source names the file that the table came from, for messages.
func (t *Table) Source() string { return t.source }

// Rows counts the rows.
func (t *Table) Rows() int {
	if len(t.columns) == 0 {
		return 0
	}
	return t.columns[0].Len()
}

// Names lists the columns' names in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return names
}

// Columns lists the columns in order.
func (t *Table) Columns() []*Column { return slices.Clone(t.columns) }

// Has reports whether a column has this name, ignoring surrounding spaces.
func (t *Table) Has(name string) bool {
	_, ok := t.index[strings.TrimSpace(name)]
	return ok
}

// Column finds a column by name, ignoring surrounding spaces. The error offers
// the nearest name.
func (t *Table) Column(name string) (*Column, error) {
	i, ok := t.index[strings.TrimSpace(name)]
	if !ok {
		return nil, fmt.Errorf("%s has no column %q; %s", t.source, name, suggest.Remedy(name, t.Names()))
	}
	return t.columns[i], nil
}

// With returns a table in which each given column replaces the one of its name
// or, if there is none, follows the rest. The columns must be as long as the table.
func (t *Table) With(columns ...*Column) *Table {
	out := &Table{source: t.source, warnings: t.warnings, index: make(map[string]int, len(t.columns)+len(columns))}
	for _, c := range slices.Concat(t.columns, columns) {
		if i, ok := out.index[c.name]; ok {
			out.columns[i] = c
			continue
		}
		out.index[c.name] = len(out.columns)
		out.columns = append(out.columns, c)
	}
	return out
}

// Take returns the given rows, in the given order. Rows may repeat.
func (t *Table) Take(rows []int) *Table {
	out := *t
	out.columns = make([]*Column, len(t.columns))
	for i, c := range t.columns {
		out.columns[i] = c.take(rows)
	}
	return &out
}

// Warnings tells what reading the file skipped or assumed.
func (t *Table) Warnings() []string { return slices.Clone(t.warnings) }

// pick gathers from[rows[0]], from[rows[1]], … and keeps nil as nil.
func pick[T any](from []T, rows []int) []T {
	if from == nil {
		return nil
	}
	out := make([]T, len(rows))
	for i, row := range rows {
		out[i] = from[row]
	}
	return out
}
