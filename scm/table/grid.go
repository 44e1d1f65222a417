package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// sampleRecords is how many records settle the layout.
const sampleRecords = 1000

// A grid decodes records, from text or a sheet, into columns.
type grid struct {
	layout
	origin origin
	source func() (record, error)
	queue  []record // read from source but not yet sorted into rows and notes
	ready  []record // known to be rows
	footer footer

	blanks    []Column // the columns with no cells yet
	positions []int    // where each is in a record
	span      int      // cells that a row must have
	writers   []cellWriter
	settled   bool
	warnings  []string
}

func newGrid(source func() (record, error), from origin, separator byte) (*grid, error) {
	sample, err := readSample(source, sampleRecords)
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 {
		return nil, fmt.Errorf("%s is empty", from.source)
	}
	g := &grid{origin: from, source: source}
	if separator == noSeparator {
		padToWidest(sample)
	}
	g.layout = newLayout(sample, separator)
	g.queue = g.data
	g.nameColumns()
	g.writers = make([]cellWriter, len(g.blanks))
	g.warnSkipped(g.titles, "above")
	if g.header == nil && g.data[0].tally(nil).words > 0 { // a first row of numbers leaves no doubt
		g.warnings = append(g.warnings, fmt.Sprintf("%s seems to have no header, so its columns are named V1, V2, …", from.source))
	}
	return g, nil
}

// padToWidest restores the empty cells that a sheet leaves off the ends of rows.
func padToWidest(sample []record) {
	widest := 0
	for _, r := range sample {
		widest = max(widest, len(r.cells))
	}
	for i := range sample {
		sample[i].pad(widest)
	}
}

func (r *record) pad(width int) {
	r.cells = append(r.cells, make([][]byte, max(0, width-len(r.cells)))...)
}

// nameColumns keeps every position that has a name or a value.
func (g *grid) nameColumns() {
	header, width := record{}, g.width
	if g.header != nil {
		header, width = *g.header, len(g.header.cells)
	}
	names := make([]string, width)
	for i := range names {
		names[i] = trim(string(dropGuard([]byte(header.text(i)))))
	}
	for i, name := range names {
		if name == "" && !slices.ContainsFunc(g.data, func(r record) bool { return r.text(i) != "" }) {
			continue
		}
		c := Column{name: name, unnamed: name == "" && g.header != nil}
		if name == "" {
			c.name = fmt.Sprint("V", i+1)
			for c.unnamed && slices.Contains(names, c.name) {
				c.name += "_"
			}
		}
		g.blanks, g.positions, g.span = append(g.blanks, c), append(g.positions, i), i+1
	}
}

func (g *grid) decode(limit int) ([]*Column, []string, error) {
	from := g.origin
	from.places = make([]int, 0, min(limit, chunkRows))
	for {
		r, err := g.nextRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		// Looking one row past the limit lets the last chunk warn of the notes below it.
		if len(from.places) == limit {
			g.ready = slices.Insert(g.ready, 0, r.clone())
			break
		}
		if err := g.add(r); err != nil {
			return nil, nil, err
		}
		from.places = append(from.places, r.line)
	}
	warnings := g.warnings
	g.warnings = nil
	return g.finish(from), warnings, nil
}

func (g *grid) add(r record) error {
	if len(r.cells) != len(g.positions) || len(r.cells) != g.span {
		if g.separator == noSeparator {
			r.pad(g.span)
		}
		if err := g.checkShape(r); err != nil {
			return err
		}
	}
	for i, position := range g.positions {
		cell, w := r.cells[position], &g.writers[i]
		if g.separator != noSeparator {
			cell = dropGuard(cell)
		}
		w.text = append(w.text, cell...)
		w.endCell()
	}
	return nil
}

func (g *grid) checkShape(r record) error {
	others := "the other lines have"
	if g.header != nil {
		others = "the header has"
	}
	switch {
	case len(r.cells) < g.span:
		return fmt.Errorf("%s has %d of the %d cells that %s; complete the line, with NA for a missing value, or delete it",
			g.place(r), len(r.cells), g.span, others)
	case r.extent() > g.span && g.separator != noSeparator:
		return fmt.Errorf(`%s has %d cells, but %s %d; name every column, and put "quotes" around a cell that holds %q`,
			g.place(r), r.extent(), others, g.span, string(g.separator))
	}
	for i, cell := range r.cells {
		if _, kept := slices.BinarySearch(g.positions, i); !kept && !isBlank(cell) {
			return fmt.Errorf("%s has %s in column %d, which has no name; name the column or clear the cell", g.place(r), excerpt(string(cell)), i+1)
		}
	}
	return nil
}

func (g *grid) place(r record) string {
	return fmt.Sprintf("%s, %s %d", g.origin.source, g.origin.unit, r.line)
}

func (g *grid) finish(from origin) []*Column {
	columns := make([]*Column, len(g.blanks))
	for i, c := range g.blanks {
		c.origin = from
		columns[i] = c.withCells(g.writers[i].finish(), len(from.places))
	}
	if !g.settled {
		settleNotations(columns, g.separator)
		for i, c := range columns {
			g.blanks[i].notation = c.notation
		}
		g.settled = true
	}
	return columns
}

func (g *grid) warnSkipped(skipped []record, where string) {
	skipped = slices.DeleteFunc(slices.Clone(skipped), record.isMarkup)
	if len(skipped) == 0 {
		return
	}
	first, which := skipped[0], fmt.Sprint(g.origin.unit, " ", skipped[0].line)
	if len(skipped) > 1 {
		which = fmt.Sprintf("%ss %d to %d", g.origin.unit, first.line, skipped[len(skipped)-1].line)
	}
	g.warnings = append(g.warnings, fmt.Sprintf("%s: skipped %s, %s the table: %s", g.origin.source, which, where, first.excerpt()))
}
