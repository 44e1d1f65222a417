package dag

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/internal/atomicfile"
)

// A Format is a way of writing a graph.
type Format int

// The formats, each of which [Parse] reads back to the same graph.
const (
	Arrows Format = iota
	DOT
	Mermaid
	CSV
	JSON
)

var writers = map[Format]func(*bytes.Buffer, *Graph, []Column) error{
	Arrows: writeArrows, DOT: writeDOT, Mermaid: writeMermaid, CSV: writeCSV, JSON: writeJSON,
}

// FormatOf returns the format that a file's extension asks for. Standard output, "-", takes CSV.
func FormatOf(path string) (Format, error) {
	if path == "-" {
		return CSV, nil
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case "", ".txt", ".dag":
		return Arrows, nil
	case ".dot", ".gv":
		return DOT, nil
	case ".mmd", ".mermaid":
		return Mermaid, nil
	case ".csv":
		return CSV, nil
	case ".json":
		return JSON, nil
	}
	return 0, fmt.Errorf("%s: a graph is written as .dot, .mmd, .csv, .json or .txt; use one of these", path)
}

// A Column gives edges a number, such as their confidence. CSV and JSON keep
// its full precision; the other formats show it rounded beside the edge.
type Column struct {
	Name   string
	Values map[Edge]float64
}

// value returns an edge's number, if it has a finite one.
func (c Column) value(e Edge) (float64, bool) {
	value, ok := c.Values[e]
	if !ok && e.Kind == Bidirected {
		value, ok = c.Values[Edge{e.To, e.From, e.Kind}]
	}
	return value, ok && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// caption words an edge's numbers on one line.
func caption(e Edge, columns []Column) string {
	var parts []string
	for _, c := range columns {
		if value, ok := c.value(e); ok {
			words := append(strings.Fields(c.Name), strconv.FormatFloat(value, 'g', 4, 64))
			parts = append(parts, strings.Join(words, " "))
		}
	}
	return strings.Join(parts, ", ")
}

// Write writes the graph in the format.
func Write(w io.Writer, g *Graph, format Format, columns ...Column) error {
	write, known := writers[format]
	if !known {
		return fmt.Errorf("unknown graph format %d", format)
	}
	var out bytes.Buffer
	if err := write(&out, g, columns); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// WriteFile writes the graph in the format of the file's extension, whole or not at all.
func WriteFile(path string, g *Graph, columns ...Column) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return Write(w, g, format, columns...) })
}
