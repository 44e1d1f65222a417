package table

import (
	"bytes"
	"errors"
	"math"
	"os"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func TestParquetTypes(t *testing.T) {
	type row struct {
		ID    int64     `parquet:"id"`
		Big   uint32    `parquet:"big"`
		Short float32   `parquet:"short"`
		Gap   *float64  `parquet:"gap"`
		Tags  []string  `parquet:"tags,list"`
		Price int64     `parquet:"price,decimal(2:10)"`
		Flag  bool      `parquet:"flag"`
		Day   int32     `parquet:"day,date"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		Code  string    `parquet:"code,dict"`
	}
	var file bytes.Buffer
	at := time.Date(1969, 7, 20, 20, 17, 40, 5e8, time.UTC)
	rows := []row{
		{1<<62 + 1, 4e9, 0.1, nil, []string{"a"}, -1250, true, 19753, at, "12"},
		{-2, 1, 2, new(2.5), nil, 5, false, -1, at, "13"},
	}
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(1)); err != nil {
		t.Fatal(err)
	}
	table := mustRead(t, file.String())
	const want = `id,big,short,gap,price,flag,day,at,code
4611686018427387905,4000000000,0.1,,-12.50,true,2024-01-31,1969-07-20T20:17:40.5Z,12
-2,1,2,2.5,0.05,false,1969-12-31,1969-07-20T20:17:40.5Z,13
`
	if got := asCSV(t, table); got != want || !strings.Contains(table.Warnings()[0], `"tags"`) {
		t.Errorf("got\n%s%q", got, table.Warnings())
	}
	for i, c := range load(t, save(t, table, "t.parquet")).Columns() {
		if old := table.Columns()[i]; old.stored != untyped && (c.stored != old.stored || c.Text(0) != old.Text(0)) {
			t.Errorf("column %q came back as %q of type %d", c.Name(), c.Text(0), c.stored)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504, 0x0001: 0x1p-24, 0x7c00: math.Inf(1)} {
		if got := fromHalf(bits); got != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
}

func TestDamagedParquetIsAnErrorOrATable(t *testing.T) {
	file, err := os.ReadFile(save(t, mustRead(t, clean), "t.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	for i := 5; i < len(file); i++ {
		harmed := bytes.Clone(file)
		harmed[i] ^= 0x55
		if table, err := Read(bytes.NewReader(harmed), "t.parquet"); err == nil && table.Rows() != 3 {
			t.Errorf("with byte %d harmed there are %d rows", i, table.Rows())
		}
	}
}

func TestParquetCannotClaimAnAbsurdSize(t *testing.T) {
	file, err := os.ReadFile(save(t, mustRead(t, "x,g\n1.5,a\n2,b\n"), "t.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	const huge = "\xfc\xff\xff\xff\x03" // as a length or, after its first byte, a list's size
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for i := 5; i < len(file); i++ {
		harmed := bytes.Clone(file)
		copy(harmed[i:], huge)
		metrics.Read(allocated)
		before := allocated[0].Value.Uint64()
		_, _ = Read(bytes.NewReader(harmed), "t.parquet")
		metrics.Read(allocated)
		if allocated[0].Value.Uint64()-before > 64<<20 {
			t.Fatalf("a size at byte %d took %d bytes", i, allocated[0].Value.Uint64()-before)
		}
	}
}

func TestAWorkbookCannotClaimAnAbsurdSize(t *testing.T) {
	file, err := os.ReadFile(save(t, mustRead(t, clean), "t.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	const unzippedSize = 24 // its place in an entry of the archive's directory
	copy(file[bytes.LastIndex(file, []byte("PK\x01\x02"))+unzippedSize:], "\xf0\xff\xff\xff")
	if _, err := Read(bytes.NewReader(file), "t.xlsx"); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestWorkbookAsPeopleMakeThem(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	style := func(cell, format string) error {
		id, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		return errors.Join(err, book.SetCellStyle("Data", cell, cell, id))
	}
	err = errors.Join(err,
		book.SetCellValue("Sheet1", "A1", "Read me first"),
		book.SetCellValue("Data", "B1", "Survey"),
		book.SetSheetRow("Data", "B3", &[]any{"x", "share", "day", "zip", "flag", "last"}),
		book.SetSheetRow("Data", "B4", &[]any{1.234, 0.125, 45322, 501, true, 1}),
		book.SetSheetRow("Data", "B5", &[]any{1234.56789, 0.5, 45322.5, 10001, false}),
		book.SetSheetRow("Data", "B6", &[]any{"Total", 0.625}),
		style("B5", "#,##0.0"), style("C4", "0%"), style("D4", "d-mmm-yy"), style("D5", "dd/mm/yyyy hh:mm"), style("E4", "00000"),
	)
	var file bytes.Buffer
	if err := errors.Join(err, book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	table := mustRead(t, file.String())
	const want = "x,share,day,zip,flag,last\n1.234,0.125,2024-01-31,00501,TRUE,1\n1234.56789,0.5,2024-01-31 12:00:00,10001,FALSE,\n"
	if got := asCSV(t, table); got != want || table.Columns()[0].Locate(1) != `t.csv, row 5, column "x"` {
		t.Errorf("got\n%s", got)
	}
}

func TestWorkbookHoldsTextAsText(t *testing.T) {
	book, err := excelize.OpenFile(save(t, mustRead(t, "a,b,c\n=1+2,007,1.5\n"), "t.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	for cell, isText := range map[string]bool{"A2": true, "B2": true, "C2": false} {
		kind, _ := book.GetCellType("Sheet1", cell)
		if formula, _ := book.GetCellFormula("Sheet1", cell); formula != "" || isText != (kind == excelize.CellTypeInlineString) {
			t.Errorf("%s has type %v and formula %q", cell, kind, formula)
		}
	}
}
