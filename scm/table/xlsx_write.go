package table

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// A sheetEncoder writes a workbook of one sheet. Text goes in string cells,
// which a spreadsheet never runs.
type sheetEncoder struct {
	out       io.Writer
	book      *excelize.File
	sheet     *excelize.StreamWriter
	dateStyle int
	rows      int
}

func (e *sheetEncoder) start(first *Table) (err error) {
	if err := checkUnicodeNames(first); err != nil {
		return err
	}
	e.book = excelize.NewFile()
	if e.dateStyle, err = e.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")}); err != nil {
		return err
	}
	if e.sheet, err = e.book.NewStreamWriter(e.book.GetSheetName(0)); err != nil {
		return err
	}
	const columnWidth = 12 // a date in a narrower column shows as ####
	if err := e.sheet.SetColWidth(1, max(1, len(first.columns)), columnWidth); err != nil {
		return err
	}
	header := make([]any, len(first.columns))
	for i, c := range first.columns {
		header[i] = c.heading()
	}
	return e.addRow(header)
}

func (e *sheetEncoder) encode(t *Table) (err error) {
	if e.rows+t.Rows() > excelize.TotalRows {
		return fmt.Errorf("a sheet holds at most %d rows of data; write CSV or Parquet", excelize.TotalRows-1)
	}
	cells := make([]any, len(t.columns))
	for row := range t.Rows() {
		for i, c := range t.columns {
			if cells[i], err = e.cell(c, row); err != nil {
				return err
			}
		}
		if err := e.addRow(cells); err != nil {
			return err
		}
	}
	return nil
}

func (e *sheetEncoder) cell(c *Column, row int) (any, error) {
	if v, ok := c.exactNumber(row); ok && !math.IsNaN(v) && !math.IsInf(v, 0) {
		// A sheet keeps 15 digits, and the library would cut the rest off unrounded.
		return strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
	}
	text, err := c.unicodeText(row)
	switch {
	case text == "":
		return nil, err
	case utf8.RuneCountInString(text) > excelize.TotalCellChars:
		return nil, fmt.Errorf("%s is longer than the %d characters that a sheet's cell holds; write CSV or Parquet", c.Locate(row), excelize.TotalCellChars)
	case len(text) == len(time.DateOnly) && c.stored != asString:
		const firstYear = 1901 // Excel's calendar is wrong before
		if day, err := time.Parse(time.DateOnly, text); err == nil && day.Year() >= firstYear {
			return excelize.Cell{StyleID: e.dateStyle, Value: day}, nil
		}
	}
	return text, nil
}

func (e *sheetEncoder) addRow(cells []any) error {
	e.rows++
	return e.sheet.SetRow("A"+strconv.Itoa(e.rows), cells)
}

func (e *sheetEncoder) finish() error {
	if err := e.sheet.Flush(); err != nil {
		return err
	}
	return e.book.Write(e.out)
}

// release deletes the temporary files of a large sheet.
func (e *sheetEncoder) release() {
	if e.book != nil {
		_ = e.book.Close()
		e.book = nil
	}
}
