package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/causalflow/causalflow/internal/suggest"
)

// A Table is a list of named columns of one length.
type Table struct {
	aliases  map[string]int // further names of columns, from Answering
	source   string
	columns  []*Column
	index    func() lookup
	warnings []string
}

// New makes a table of columns that have distinct names and equal lengths.
func New(columns ...*Column) (*Table, error) {
	seen := map[string]int{}
	for i, c := range columns {
		if twin, ok := seen[c.name]; ok {
			return nil, fmt.Errorf("columns %d and %d are both named %q; rename one", twin+1, i+1, c.name)
		}
		if first := columns[0]; c.Len() != first.Len() {
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d", c.name, c.Len(), first.name, first.Len())
		}
		seen[c.name] = i
	}
	return Table{source: "the table"}.withColumns(slices.Clone(columns)), nil
}

func (t Table) withColumns(columns []*Column) *Table {
	t.columns = columns
	t.index = sync.OnceValue(func() lookup {
		index := newLookup(t.Names(), tidy)
		maps.Copy(index.exact, t.aliases)
		return index
	})
	return &t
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

// Has reports whether Column would find this name.
func (t *Table) Has(name string) bool {
	_, ok := t.index().find(name)
	return ok
}

// Column finds a column by name, ignoring surrounding spaces and differences
// that do not show, such as how an accent is encoded. The column comes back
// under the name that was asked for. The error offers the nearest name.
func (t *Table) Column(name string) (*Column, error) {
	i, ok := t.index().find(name)
	if !ok {
		names := t.Names()
		return nil, fmt.Errorf("%s has no column %q; %s%s", t.source, name, suggest.Remedy(name, names), encodingHint(strings.Join(names, " ")))
	}
	return t.columns[i].named(strings.TrimSpace(name)), nil
}

// Answering returns the table with each of the names also finding the one column
// that differs from it only in letter case. A column that is itself among the
// names answers to no other, so x never stands in for X.
func (t *Table) Answering(names []string) *Table {
	if !slices.ContainsFunc(names, func(name string) bool { return !t.Has(name) }) {
		return t
	}
	columns, wanted := newLookup(t.Names(), foldCase), newLookup(names, foldCase)
	aliased := *t
	aliased.aliases = map[string]int{}
	maps.Copy(aliased.aliases, t.aliases)
	for k, name := range names {
		if i, ok := columns.find(name); ok {
			if claimant, ok := wanted.find(t.columns[i].name); ok && claimant == k {
				aliased.aliases[name] = i
			}
		}
	}
	return aliased.withColumns(t.columns)
}

// With returns a table in which each given column replaces the one of its name
// or, if there is none, follows the rest. The columns must be as long as the table.
func (t *Table) With(columns ...*Column) *Table {
	var merged []*Column
	places := map[string]int{}
	for _, c := range slices.Concat(t.columns, columns) {
		if i, ok := t.index().find(c.name); ok {
			c = c.named(t.columns[i].name)
		}
		if i, ok := places[c.name]; ok {
			merged[i] = c
			continue
		}
		places[c.name] = len(merged)
		merged = append(merged, c)
	}
	return t.withColumns(merged)
}

// Take returns the given rows, in the given order. Rows may repeat.
func (t *Table) Take(rows []int) *Table {
	columns := make([]*Column, len(t.columns))
	inParallel(len(columns), func(i int) { columns[i] = t.columns[i].take(rows) })
	return t.withColumns(columns)
}

// Warnings tells what reading the file skipped or assumed.
func (t *Table) Warnings() []string {
	warnings := slices.Clone(t.warnings)
	for _, c := range t.columns {
		warnings = append(warnings, c.levelWarnings()...)
	}
	return warnings
}
