package scm

import (
	"errors"
	"fmt"

	"github.com/causalflow/causalflow/scm/table"
)

// A RowError is a fault in one row of [Values].
type RowError struct {
	Row      int
	Variable string // empty if it is the row as a whole
	Err      error
}

func (e RowError) Error() string { return e.Err.Error() }
func (e RowError) Unwrap() error { return e.Err }

// LocateError puts the file and line before a [RowError], given a function from
// its row to the table's. It returns any other error as it is.
func LocateError(err error, data *table.Table, rowInData func(row int) int) error {
	if fault, ok := errors.AsType[RowError](err); ok {
		return fmt.Errorf("%s: %w", locate(data, fault.Variable, rowInData(fault.Row)), fault.Err)
	}
	return err
}

// locate words a cell's place, or its row's if the table has no such column.
func locate(data *table.Table, name string, row int) string {
	if column, err := data.Column(name); err == nil && name != "" {
		return column.Locate(row)
	}
	return data.Columns()[0].LocateRow(row)
}
