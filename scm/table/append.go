package table

import "fmt"

// Append returns the table with further columns at its end. Unlike
// [Table.With] it never replaces one: a name that is taken gets a number.
func (t *Table) Append(columns ...*Column) *Table {
	for _, c := range columns {
		free := c.name
		for n := 2; t.Has(free); n++ {
			free = fmt.Sprintf("%s_%d", c.name, n)
		}
		t = t.With(c.named(free))
	}
	return t
}
