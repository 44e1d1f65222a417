package table

import (
	"io"
	"strings"

	"golang.org/x/sync/errgroup"
)

// tileCells is about how many cells one task formats.
const tileCells = 1 << 13

// A textEncoder writes CSV or TSV. It formats a batch of tiles in parallel
// while the batch before goes out.
type textEncoder struct {
	out       io.Writer
	separator byte

	tiles, sent [32][]byte
	sending     errgroup.Group
}

func (e *textEncoder) start(first *Table) error {
	header := make([]*Column, len(first.columns))
	for i, c := range first.columns {
		header[i] = CategoryColumn("", []float64{0}, []string{c.heading()})
	}
	_, err := e.out.Write(e.appendRows(nil, header, 0, 1))
	return err
}

// heading is the column's cell in a header.
func (c *Column) heading() string {
	if c.unnamed {
		return ""
	}
	return c.name
}

func (e *textEncoder) encode(t *Table) error {
	rows, tileRows := t.Rows(), 1+tileCells/max(1, len(t.columns))
	for from := 0; from < rows; from += len(e.tiles) * tileRows {
		tiles := e.tiles[:min(len(e.tiles), (rows-from+tileRows-1)/tileRows)]
		inParallel(len(tiles), func(i int) {
			first := from + i*tileRows
			tiles[i] = e.appendRows(tiles[i][:0], t.columns, first, min(rows, first+tileRows))
		})
		if err := e.send(len(tiles)); err != nil {
			return err
		}
	}
	return nil
}

// send starts writing the first tiles, and reports how the previous write went.
func (e *textEncoder) send(count int) error {
	if err := e.sending.Wait(); err != nil {
		return err
	}
	e.tiles, e.sent = e.sent, e.tiles
	e.sending.Go(func() error {
		for _, tile := range e.sent[:count] {
			if _, err := e.out.Write(tile); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (e *textEncoder) appendRows(out []byte, columns []*Column, from, to int) []byte {
	for row := from; row < to; row++ {
		for i, c := range columns {
			if i > 0 {
				out = append(out, e.separator)
			}
			switch text, ok := c.spelled(row); {
			case !ok:
				out = appendNumber(out, c.values[row])
			case len(columns) > 1:
				out = appendCell(out, text, false)
			case text == "": // an empty line would be skipped
				out = append(out, "NA"...)
			default: // with no separator in sight, spaces could pass for one
				out = appendCell(out, text, strings.Contains(text, " "))
			}
		}
		out = append(out, '\n')
	}
	return out
}

// needsQuotes has every separator, since a spreadsheet may split at any of them
// and so expose a formula in the middle of a cell.
var needsQuotes = [256]bool{',': true, ';': true, '\t': true, '|': true, '"': true, '\n': true, '\r': true}

func appendCell(out []byte, cell string, quoted bool) []byte {
	for i := 0; i < len(cell) && !quoted; i++ {
		quoted = needsQuotes[cell[i]]
	}
	if needsGuard(cell) {
		cell = string(guard) + cell
	}
	if !quoted {
		return append(out, cell...)
	}
	out = append(out, '"')
	out = append(out, strings.ReplaceAll(cell, `"`, `""`)...)
	return append(out, '"')
}

func (e *textEncoder) finish() error { return e.sending.Wait() }
func (e *textEncoder) release()      { _ = e.sending.Wait() }
