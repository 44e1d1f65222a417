// Package table holds an analyst's data as named columns, and reads and writes
// it as CSV, TSV, whitespace-separated text, Parquet and xlsx.
//
// [ReadFile] and [WriteFile] move a whole table. [Open] and [Create] move one
// in chunks, in flat memory. The reader works out the format, the separator,
// the header and the way numbers are written, and stops with the line and the
// column where a file is ambiguous.
//
// A [Column] keeps its cells as they were typed and interprets them only when
// asked, through [Column.Numbers] or [Column.Categories], so columns that no
// model uses pass from input to output untouched. NaN stands for a missing
// value throughout.
//
// Tables and columns never change, and are safe for concurrent use.
package table
