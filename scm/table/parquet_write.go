package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/causalflow/causalflow/internal/parallel"
)

// groupCells bounds a row group, which is held in memory until it is full.
const groupCells = 1 << 21

// A parquetEncoder gives each column the type that the first table shows.
type parquetEncoder struct {
	out     io.Writer
	writer  *parquet.GenericWriter[any]
	types   []storage
	batches [][]parquet.Value
	pending int // cells in the open row group
}

var parquetNodes = map[storage]parquet.Node{
	asString:    parquet.String(),
	asDouble:    parquet.Leaf(parquet.DoubleType),
	asInteger:   parquet.Int(64),
	asBoolean:   parquet.Leaf(parquet.BooleanType),
	asDate:      parquet.Date(),
	asLocalTime: parquet.TimestampAdjusted(parquet.Microsecond, false),
	asUTCTime:   parquet.TimestampAdjusted(parquet.Microsecond, true),
}

// An orderedGroup keeps its fields in the table's order, where a Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (e *parquetEncoder) start(first *Table) error {
	if err := checkUnicodeNames(first); err != nil {
		return err
	}
	group := orderedGroup{Group: parquet.Group{}}
	for _, c := range first.columns {
		stored := c.parquetType()
		node := parquet.Optional(parquetNodes[stored])
		e.types = append(e.types, stored)
		group.Group[c.name] = node
		group.fields = append(group.fields, parquet.Group{c.name: node}.Fields()...)
	}
	e.batches = make([][]parquet.Value, len(e.types))
	e.writer = parquet.NewGenericWriter[any](e.out, parquet.NewSchema("table", group), parquet.Compression(&parquet.Snappy))
	return nil
}

// parquetType is the type that the column was stored as, or else double if that
// keeps every cell, or else string.
func (c *Column) parquetType() storage {
	if c.stored == asLocalTime || c.stored == asUTCTime {
		for row := range c.rows {
			if _, err := c.parquetValue(row, c.stored); err != nil {
				return asString
			}
		}
	}
	if c.stored != untyped {
		return c.stored
	}
	hasNumbers := c.values != nil && c.levels == nil
	for row := range c.rows {
		v, ok := c.exactNumber(row)
		if !ok {
			return asString
		}
		hasNumbers = hasNumbers || !math.IsNaN(v)
	}
	if hasNumbers {
		return asDouble
	}
	return asString
}

func (e *parquetEncoder) encode(t *Table) error {
	writers := e.writer.ColumnWriters()
	for from := 0; from < t.Rows(); from += pageRows {
		to := min(t.Rows(), from+pageRows)
		err := parallel.For(context.Background(), len(writers), func(i int) error {
			if err := e.fillBatch(i, t.columns[i], from, to); err != nil {
				return err
			}
			_, err := writers[i].WriteRowValues(e.batches[i])
			return err
		})
		e.pending += (to - from) * len(writers)
		if err == nil && e.pending >= groupCells {
			e.pending, err = 0, e.writer.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *parquetEncoder) fillBatch(i int, c *Column, from, to int) error {
	batch := slices.Grow(e.batches[i][:0], to-from)
	for row := from; row < to; row++ {
		v, err := c.parquetValue(row, e.types[i])
		if err != nil && e.types[i] != asString {
			return fmt.Errorf("%s: %s is not of the type of the rows before it, and a Parquet column has one type; correct it or write CSV",
				c.Locate(row), excerpt(c.Text(row)))
		}
		if err != nil {
			return err
		}
		definition := 1
		if v.IsNull() {
			definition = 0
		}
		batch = append(batch, v.Level(0, definition, i))
	}
	e.batches[i] = batch
	return nil
}

var errOtherType = errors.New("the cell is of another type")

func (c *Column) parquetValue(row int, stored storage) (parquet.Value, error) {
	if stored == asDouble {
		switch v, ok := c.exactNumber(row); {
		case !ok:
			return parquet.Value{}, errOtherType
		case math.IsNaN(v):
			return parquet.NullValue(), nil
		default:
			return parquet.DoubleValue(v), nil
		}
	}
	text, err := c.unicodeText(row)
	if err != nil || text == "" {
		return parquet.NullValue(), err
	}
	switch stored {
	case asInteger:
		n, err := strconv.ParseInt(text, 10, 64)
		return parquet.Int64Value(n), err
	case asBoolean:
		b, err := strconv.ParseBool(text)
		return parquet.BooleanValue(b), err
	case asDate:
		day, err := time.Parse(time.DateOnly, text)
		return parquet.Int32Value(int32(day.Unix() / secondsPerDay)), err
	case asLocalTime:
		return microseconds(localTimeLayout, text)
	case asUTCTime:
		return microseconds(time.RFC3339Nano, text)
	}
	return parquet.ByteArrayValue([]byte(text)), nil
}

func microseconds(layout, text string) (parquet.Value, error) {
	moment, err := time.Parse(layout, text)
	if moment.Nanosecond()%1000 != 0 {
		err = errOtherType
	}
	return parquet.Int64Value(moment.UnixMicro()), err
}

func (e *parquetEncoder) finish() error { return e.writer.Close() }
func (*parquetEncoder) release()        {}
