package table

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes bounds a workbook once unzipped. All of it stays in memory,
// so that there are no temporary files to clean up.
const maxWorkbookBytes = 2 << 30

// A sheet reads a worksheet's rows twice over: as stored, for numbers in full
// precision, and as shown, since only the display tells a date from a number.
type sheet struct {
	name          string
	stored, shown *excelize.Rows
	from1904      bool
	row           int
	needsShown    bool
}

func newSheetDecoder(in io.Reader, name string) (_ decoder, err error) {
	defer blameFile(name, &err)
	book, err := excelize.OpenReader(in, excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s as an xlsx workbook (%w); save it again as xlsx or CSV", name, err)
	}
	titles := filledSheets(book)
	if len(titles) == 0 {
		return nil, fmt.Errorf("%s has no sheet with a table; if it is a zip archive, unpack it", name)
	}
	s, err := openSheet(book, titles[0], name)
	if err != nil {
		return nil, damaged(name, err)
	}
	g, err := newGrid(s.next, origin{source: name, unit: "row"}, noSeparator)
	if err != nil {
		return nil, err
	}
	if len(titles) > 1 {
		g.warnings = append(g.warnings, fmt.Sprintf("%s has %d sheets with tables; read the first, %q", name, len(titles), titles[0]))
	}
	return g, nil
}

// filledSheets lists the visible sheets that hold anything, leaving out covers
// and notes, which are one column wide, if there are wider ones.
func filledSheets(book *excelize.File) []string {
	var wide, narrow []string
	for _, title := range book.GetSheetList() {
		rows, err := book.Rows(title)
		if visible, _ := book.GetSheetVisible(title); err != nil || !visible {
			continue
		}
		widest := 0
		for i := 0; i < sampleRecords && widest < 2 && rows.Next(); i++ {
			cells, _ := rows.Columns(excelize.Options{RawCellValue: true}) // reading the sheet reports any error
			widest = max(widest, len(cells))
		}
		if widest > 1 {
			wide = append(wide, title)
		} else if widest == 1 {
			narrow = append(narrow, title)
		}
	}
	if wide == nil {
		return narrow
	}
	return wide
}

func openSheet(book *excelize.File, title, name string) (*sheet, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	s := &sheet{name: name, from1904: properties.Date1904 != nil && *properties.Date1904}
	if s.stored, err = book.Rows(title); err != nil {
		return nil, err
	}
	s.shown, err = book.Rows(title)
	return s, err
}

func (s *sheet) next() (r record, err error) {
	defer blameFile(s.name, &err)
	if !s.stored.Next() {
		if err := s.stored.Error(); err != nil {
			return r, damaged(s.name, err)
		}
		return r, io.EOF
	}
	s.row++
	stored, err := s.stored.Columns(excelize.Options{RawCellValue: true})
	var shown []string
	// The second reading stops if the first rows had no use for it.
	if err == nil && (s.needsShown || s.row <= sampleRecords) && s.shown.Next() {
		shown, err = s.shown.Columns()
	}
	if err != nil {
		return r, damaged(s.name, err)
	}
	r = record{cells: make([][]byte, len(stored)), line: s.row}
	for i, cell := range stored {
		if i < len(shown) && shown[i] != cell {
			cell = s.reconcile(cell, shown[i])
		}
		if len(cell) >= maxLineBytes {
			return r, fmt.Errorf("%s, row %d: a cell is past the limit of %d MiB", s.name, s.row, maxLineBytes>>20)
		}
		r.cells[i] = []byte(cell)
	}
	return r, nil
}

var dateLike = regexp.MustCompile(`(?i)\d[-/.]\d+[-/.]\d|^\d+[-/]\d+$|\d:\d\d|\d[年月]|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// reconcile returns what a stored number stands for, given how it is shown.
func (s *sheet) reconcile(stored, shown string) string {
	v, ok := parsePlain(stored, '.')
	switch {
	case !ok:
		return stored
	case shown == "TRUE" || shown == "FALSE" || len(shown) > 1 && shown[0] == '0' && isWhole(shown) && v == math.Trunc(v):
		s.needsShown = true
		return shown
	case dateLike.MatchString(shown) && !looksLikeNumber(shown):
		s.needsShown = true
		return s.spellDate(v, shown)
	}
	return string(appendNumber(nil, v))
}

func (s *sheet) spellDate(serial float64, shown string) string {
	moment, err := excelize.ExcelDateToTime(serial, s.from1904)
	const longestDuration = 366 // days; a smaller serial is a time or a duration
	if err != nil || serial < longestDuration && !s.from1904 || serial < 1 {
		return shown
	}
	return strings.TrimSuffix(moment.Round(time.Millisecond).Format(localTimeLayout), " 00:00:00")
}
