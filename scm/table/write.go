package table

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/causalflow/causalflow/internal/atomicfile"
	"github.com/causalflow/causalflow/internal/suggest"
)

// An encoder writes one format.
type encoder interface {
	start(first *Table) error
	encode(t *Table) error
	finish() error
	release()
}

// unwritable are extensions whose files would not open if they held CSV.
var unwritable = strings.Fields(".json .jsonl .xml .html .xls .xlsm .ods .arrow .feather .dta .sav .rds .zip .bz2 .xz .zst .pdf .png .svg")

// CheckFormat refuses a path whose extension is of a format that [Create] does not write.
func CheckFormat(path string) error {
	if extension, _ := formatOf(path); slices.Contains(unwritable, extension) {
		return fmt.Errorf("cannot write a table as %s; end the name in .csv, .tsv, .parquet or .xlsx", path)
	}
	return nil
}

func formatOf(path string) (extension string, compressed bool) {
	name, compressed := strings.CutSuffix(strings.ToLower(path), ".gz")
	return filepath.Ext(name), compressed
}

// WriteFile writes a table, whole or not at all, in the format that Create chooses.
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

// A Writer writes a file in chunks. Nothing is in place until Commit. It is not
// safe for concurrent use.
type Writer struct {
	file       *atomicfile.File
	compressor *gzip.Writer
	encoder    encoder
	names      []string
	err        error
}

// Create starts a file in the format of its extension: .tsv or .tab, .parquet,
// .xlsx, and otherwise CSV. A further .gz compresses it. The path "-" is CSV on
// standard output.
func Create(path string) (*Writer, error) {
	if err := CheckFormat(path); err != nil {
		return nil, err
	}
	extension, compressed := formatOf(path)
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	var out io.Writer = file
	if compressed {
		// Digits shrink hardly more at slower levels. Only an invalid level fails.
		w.compressor, _ = gzip.NewWriterLevel(file, gzip.BestSpeed)
		out = w.compressor
	}
	switch extension {
	case ".parquet", ".pq":
		w.encoder = &parquetEncoder{out: out}
	case ".xlsx":
		w.encoder = &sheetEncoder{out: out}
	case ".tsv", ".tab":
		w.encoder = &textEncoder{out: out, separator: '\t'}
	default:
		w.encoder = &textEncoder{out: out, separator: ','}
	}
	return w, nil
}

// Write adds a table's rows. Every table must have the columns of the first.
// After an error, Commit fails too.
func (w *Writer) Write(t *Table) error {
	if w.err == nil {
		w.err = w.write(t)
	}
	return w.err
}

func (w *Writer) write(t *Table) error {
	if _, err := New(t.columns...); err != nil {
		return err
	}
	if w.names == nil {
		w.names = t.Names()
		if err := w.encoder.start(t); err != nil {
			return err
		}
	}
	if !slices.Equal(t.Names(), w.names) {
		return fmt.Errorf("the columns to write changed from %s to %s", suggest.List(w.names), suggest.List(t.Names()))
	}
	return w.encoder.encode(t)
}

// Commit puts the file in place.
func (w *Writer) Commit() error {
	defer w.Close()
	if w.err != nil {
		return w.err
	}
	if w.names == nil {
		return errors.New("there is no table to write")
	}
	if err := w.encoder.finish(); err != nil {
		return err
	}
	if w.compressor != nil {
		if err := w.compressor.Close(); err != nil {
			return err
		}
	}
	return w.file.Commit()
}

// Close discards the file unless it was committed.
func (w *Writer) Close() {
	if w.err == nil {
		w.err = errors.New("the table's file is closed")
	}
	w.encoder.release()
	w.file.Close()
}
