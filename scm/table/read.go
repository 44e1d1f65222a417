package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// ReadFile reads a whole file, or standard input for "-".
func ReadFile(path string) (*Table, error) {
	if path == "-" {
		return Read(os.Stdin, "standard input")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path)
}

// Read reads a whole table. The name appears in messages.
func Read(r io.Reader, name string) (*Table, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var records [][]string
	if first, _, _ := bytes.Cut(text, []byte("\n")); bytes.ContainsRune(first, ',') {
		if records, err = csv.NewReader(bytes.NewReader(text)).ReadAll(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else {
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 0 {
				records = append(records, fields)
			}
		}
	}
	if len(records) == 0 {
		return nil, errors.New(name + " is empty")
	}
	_, err = strconv.ParseFloat(records[0][0], 64)
	skip := 0
	if err != nil {
		skip = 1
	}
	columns := make([]*Column, len(records[0]))
	for j := range columns {
		c := &Column{name: fmt.Sprint("V", j+1), source: name}
		if skip == 1 {
			c.name = strings.TrimSpace(records[0][j])
		}
		for i, record := range records[skip:] {
			if len(record) != len(columns) {
				return nil, fmt.Errorf("%s, line %d: %d cells, not %d", name, i+skip+1, len(record), len(columns))
			}
			c.cells, c.lines = append(c.cells, record[j]), append(c.lines, i+skip+1)
		}
		columns[j] = c
	}
	t, err := New(columns...)
	if err != nil {
		return nil, err
	}
	t.source = name
	return t, nil
}

// A Reader reads a file in chunks.
type Reader struct{ rest *Table }

// Open starts reading a file, or standard input for "-".
func Open(path string) (*Reader, error) {
	t, err := ReadFile(path)
	return &Reader{t}, err
}

// Next returns the next chunk, or io.EOF.
func (r *Reader) Next() (*Table, error) {
	t := r.rest
	if r.rest = nil; t == nil {
		return nil, io.EOF
	}
	return t, nil
}

// Close releases the file.
func (r *Reader) Close() { r.rest = nil }
