package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/suggest"
)

// A parquetDecoder reads the flat columns of a Parquet file, in parallel.
type parquetDecoder struct {
	name     string
	columns  []*parquetColumn
	done     int
	warnings []string
}

type parquetColumn struct {
	blank  Column
	spell  speller // nil for doubles, which stay numbers
	chunks []parquet.ColumnChunk
	reader parquet.ColumnChunkValueReader
	buffer []parquet.Value
	writer cellWriter
}

func newParquetDecoder(in *io.SectionReader, name string) (_ decoder, err error) {
	defer blameFile(name, &err)
	file, err := openParquet(in)
	if err != nil {
		return nil, damaged(name, err)
	}
	d := &parquetDecoder{name: name}
	var nested []string
	for _, field := range file.Root().Columns() {
		if !field.Leaf() || field.Repeated() {
			nested = append(nested, field.Name())
			continue
		}
		c := &parquetColumn{blank: Column{name: trim(field.Name())}}
		c.blank.stored, c.spell = spellerFor(field.Type())
		for _, group := range file.RowGroups() {
			c.chunks = append(c.chunks, group.ColumnChunks()[field.Index()])
		}
		d.columns = append(d.columns, c)
	}
	if len(d.columns) > maxColumns {
		return nil, fmt.Errorf("%s: %w", name, errTooManyColumns)
	}
	if nested != nil {
		d.warnings = []string{fmt.Sprintf("%s: left out the columns of lists or records: %s", name, suggest.List(nested))}
	}
	return d, nil
}

func openParquet(in *io.SectionReader) (*parquet.File, error) {
	if err := checkFooter(in); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(in, in.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	for _, group := range file.Metadata().RowGroups {
		for k := range group.Columns {
			if err := checkPages(in, &group.Columns[k].MetaData); err != nil {
				return nil, err
			}
		}
	}
	return file, nil
}

func (d *parquetDecoder) decode(limit int) ([]*Column, []string, error) {
	columns := make([]*Column, len(d.columns))
	err := parallel.For(context.Background(), len(columns), func(i int) (err error) {
		defer blameFile(d.name, &err)
		if columns[i], err = d.columns[i].decode(limit); err != nil {
			return damaged(d.name, err)
		}
		return nil
	})
	if err != nil || len(columns) == 0 {
		return nil, nil, err
	}
	from := origin{source: d.name, unit: "row", places: make([]int, columns[0].rows)}
	for i := range from.places {
		from.places[i] = d.done + i + 1
	}
	for i, c := range columns {
		if d.done == 0 && c.stored == asString {
			d.columns[i].blank.notation = survey(c).notation(likelyPoint)
		}
		c.origin, c.notation = from, d.columns[i].blank.notation
	}
	d.done += len(from.places)
	warnings := d.warnings
	d.warnings = nil
	return columns, warnings, nil
}

func (c *parquetColumn) decode(limit int) (*Column, error) {
	numbers, rows := []float64{}, 0
	for rows < limit {
		batch, err := c.next(limit - rows)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		rows += len(batch)
		if c.spell == nil {
			numbers = appendDoubles(numbers, batch)
		} else if err := c.addText(batch); err != nil {
			return nil, err
		}
	}
	if c.spell == nil {
		column := c.blank
		column.values, column.rows = numbers, rows
		return &column, nil
	}
	return c.blank.withCells(c.writer.finish(), rows), nil
}

// next reads some values, from whichever row group has them.
func (c *parquetColumn) next(limit int) ([]parquet.Value, error) {
	if c.reader == nil {
		if len(c.chunks) == 0 {
			return nil, io.EOF
		}
		c.reader, c.chunks = parquet.NewColumnChunkValueReader(c.chunks[0]), c.chunks[1:]
	}
	if c.buffer == nil {
		c.buffer = make([]parquet.Value, 512)
	}
	n, err := c.reader.ReadValues(c.buffer[:min(limit, len(c.buffer))])
	if errors.Is(err, io.EOF) {
		for i, v := range c.buffer[:n] {
			c.buffer[i] = v.Clone()
		}
		err, c.reader = c.reader.Close(), nil
	}
	return c.buffer[:n], err
}

func appendDoubles(numbers []float64, batch []parquet.Value) []float64 {
	for _, v := range batch {
		if v.IsNull() {
			numbers = append(numbers, math.NaN())
		} else {
			numbers = append(numbers, v.Double())
		}
	}
	return numbers
}

func (c *parquetColumn) addText(batch []parquet.Value) error {
	for _, v := range batch {
		before := len(c.writer.text)
		if !v.IsNull() {
			c.writer.text = c.spell(c.writer.text, v)
		}
		if len(c.writer.text)-before >= maxLineBytes {
			return fmt.Errorf("a cell of column %q is past the limit of %d MiB", c.blank.name, maxLineBytes>>20)
		}
		c.writer.endCell()
	}
	return nil
}
