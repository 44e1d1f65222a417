package table

import (
	"encoding/csv"

	"github.com/causalflow/causalflow/internal/atomicfile"
)

// WriteFile writes a table whole or not at all.
func WriteFile(path string, t *Table) error {
	w, err := Create(path)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := w.Write(t); err != nil {
		return err
	}
	return w.Commit()
}

// A Writer writes a file in chunks.
type Writer struct {
	file    *atomicfile.File
	started bool
}

// Create starts a file, or CSV on standard output for "-".
func Create(path string) (*Writer, error) {
	f, err := atomicfile.Create(path)
	return &Writer{file: f}, err
}

// Write adds a table's rows.
func (w *Writer) Write(t *Table) error {
	var records [][]string
	if !w.started {
		records, w.started = append(records, t.Names()), true
	}
	for i := range t.Rows() {
		record := make([]string, len(t.columns))
		for j, c := range t.columns {
			record[j] = c.Text(i)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w.file).WriteAll(records)
}

// Commit puts the file in place.
func (w *Writer) Commit() error { return w.file.Commit() }

// Close discards the file unless it was committed.
func (w *Writer) Close() { w.file.Close() }
