package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// meaning words what a model would see in a table: "x: 1 2; g: <a> <b>".
func meaning(t *Table) (string, error) {
	var columns []string
	for _, c := range t.Columns() {
		var cells []string
		if c.IsNumeric() {
			values, err := c.Numbers()
			if err != nil {
				return "", err
			}
			for _, v := range values {
				cells = append(cells, fmt.Sprint(v))
			}
		} else {
			codes, levels := c.Categories()
			for _, code := range codes {
				cells = append(cells, "NaN")
				if code >= 0 {
					cells[len(cells)-1] = "<" + levels[int(code)] + ">"
				}
			}
		}
		columns = append(columns, c.Name()+": "+strings.Join(cells, " "))
	}
	return strings.Join(columns, "; "), nil
}

func understand(text string) (string, error) {
	t, err := Read(strings.NewReader(text), "t.csv")
	if err != nil {
		return "", err
	}
	return meaning(t)
}

func mustRead(t testing.TB, text string) *Table {
	t.Helper()
	table, err := Read(strings.NewReader(text), "t.csv")
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

const (
	cleanRows = "1.5,a,1200\n-2.25,b,30\n3,a,4500\n"
	clean     = "x,g,y\n" + cleanRows
)

var sameAsClean = map[string]string{
	"plain":            clean,
	"gzip":             gzipped(clean),
	"byte-order mark":  "\ufeff" + clean,
	"UTF-16LE":         utf16(clean, unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":         utf16(clean, unicode.BigEndian, unicode.UseBOM),
	"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(clean, "\n", "\r"),
	"double spacing":   strings.ReplaceAll(clean, "\n", "\r\r\n"),
	"no last line end": strings.TrimSpace(clean),
	"tabs":             strings.ReplaceAll(clean, ",", "\t"),
	"pipes":            strings.ReplaceAll(clean, ",", "|"),
	"spaces":           strings.ReplaceAll(clean, ",", " \t "),
	"padded":           strings.ReplaceAll(clean, ",", " , "),
	"last separator":   strings.ReplaceAll(clean, "\n", ",\n"),
	"only in rows":     "x,g,y\n" + strings.ReplaceAll(cleanRows, "\n", ",\n"),
	"only in header":   "x,g,y,,\n" + cleanRows,
	"empty columns":    ",x,,g,y\n,1.5,,a,1200\n,-2.25,,b,30\n,3,,a,4500\n",
	"empty rows":       "\n\nx,g,y\n\n1.5,a,1200\n,,\n  \n-2.25,b,30\n3,a,4500\n,,\n\n",
	"quotes":           `"x", "g" ,"y"` + "\n" + `"1.5","a","1200"` + "\n-2.25,b,30\n3,a,4500\n",
	"title":            "Our report for 2024\n\n" + clean,
	"padded title":     "Report,,\n,,\n" + clean,
	"details":          "Source:,census,\nYear:,2024,\n\n" + clean,
	"group row":        "Measured,,Outcome\n" + clean,
	"comments":         "# made by a, b, c\n# on 2024-01-02\n" + clean + "# end\n",
	"inner comment":    "x,g,y\n1.5,a,1200\n# checked\n-2.25,b,30\n3,a,4500\n",
	"NumPy header":     "# x g y\n" + strings.ReplaceAll(cleanRows, ",", " "),
	"sep line":         "sep=:\n" + strings.ReplaceAll(clean, ",", ":"),
	"code fence":       "```csv\n" + clean + "```\n",
	"total":            clean + "Total,,5730\n",
	"notes":            clean + "\nFigures are rounded\nSource: census,,\n",
	"decimal commas":   "x;g;y\n1,5;a;1200\n-2,25;b;30\n3;a;4500\n",
	"thousands points": "x;g;y\n1,5;a;1.200\n-2,25;b;30\n3;a;4.500\n",
	"thousands spaces": "x\tg\ty\n1,5\ta\t1\u00a0200\n-2,25\tb\t30\n3\ta\t4 500\n",
	"thousands commas": "x,g,y\n1.5,a,\"1,200\"\n-2.25,b,30\n3,a,\"4,500\"\n",
	"spaces, commas":   "x g y\n1,5 a 1200\n-2,25 b 30\n3 a 4500\n",
	"units":            "x,g,y\n$1.50,a,1200 kg\n($2.25),b,30 kg\n3,a,4500 kg\n",
	"percent":          "x,g,y\n1.5%,a,1200\n−2.25 %,b,30\n3%,a,4500\n",
	"other forms":      "x,g,y\n１．５,a,1.2E3\n2.25-,b,+30.\n3.0,a\u00a0,4'500\n",
}

func TestEveryFormOfOneTable(t *testing.T) {
	const want = "x: 1.5 -2.25 3; g: <a> <b> <a>; y: 1200 30 4500"
	for name, text := range sameAsClean {
		if got, err := understand(text); got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestLayouts(t *testing.T) {
	for text, want := range map[string]string{
		"  1.5  2\n 3e2\t4 \n":                    "V1: 1.5 300; V2: 2 4",
		"NA 2\n3 4\n":                             "V1: NaN 3; V2: 2 4",
		"NA NA\n3 4\n5 6\n":                       "V1: NaN 3 5; V2: NaN 4 6",
		"0 1\n1 0\n1 1\n":                         "V1: 0 1 1; V2: 1 0 1",
		"1,5;2,5\n3,5;4,5\n":                      "V1: 1.5 3.5; V2: 2.5 4.5",
		"1,5 2,5\n3,5 4,5\n":                      "V1: 1.5 3.5; V2: 2.5 4.5",
		"1, 2\n3, 4\n":                            "V1: 1 3; V2: 2 4",
		"north,1.5\nsouth,2\n":                    "V1: <north> <south>; V2: 1.5 2",
		"#f00,1\n#0f0,2\n":                        "V1: <#f00> <#0f0>; V2: 1 2",
		"#,x\n1,2\n":                              "#: 1; x: 2",
		"x\n1\n2\n":                               "x: 1 2",
		"city\nNew York\nLos Angeles\n":           "city: <New York> <Los Angeles>",
		"body weight\n1\n2\n":                     "body weight: 1 2",
		"from,to\na,b\n":                          "from: <a>; to: <b>",
		",x\n0,5\n1,6\n":                          "V1: 0 1; x: 5 6",
		"\"x\" \"y\"\n\"1\" 5 7\n\"2\" 6 8\n":     "V1: 1 2; x: 5 6; y: 7 8",
		"0,1\n0.5,1.5\n2.5,3.5\n":                 "0: 0.5 2.5; 1: 1.5 3.5",
		"land,2019,2020\nA,5,6\nB,7,8\n":          "land: <A> <B>; 2019: 5 7; 2020: 6 8",
		"x,y\n,\n1,\n,4\n":                        "x: 1 NaN; y: NaN 4",
		"x,y\nNA,.\nNaN,?\n#N/A,1\n":              "x: NaN NaN NaN; y: NaN NaN 1",
		"g,y\nNone,1\nSome,2\nNA,3\n":             "g: <None> <Some> NaN; y: 1 2 3",
		"g,y\nAnn,1\nBob Lee,\n":                  "g: <Ann> <Bob Lee>; y: 1 NaN",
		"g,y\ntotal,1\npart,2\ntotal,3\n":         "g: <total> <part> <total>; y: 1 2 3",
		"g,y\n5\" pipe,1\n\"Big\" Jim,2\n":        `g: <5" pipe> <"Big" Jim>; y: 1 2`,
		"g,y\n\"a \"\"b\"\",\nc\",1\n":            "g: <a \"b\",\nc>; y: 1",
		"g,y\n1 year,1\n2 years,2\n":              "g: <1 year> <2 years>; y: 1 2",
		"d,y\n31.01.2024,1\n2024-02-01,2\n":       "d: <31.01.2024> <2024-02-01>; y: 1 2",
		"x,y\n0.234,\"1,5\"\n2.345,\"2,5\"\n":     "x: 0.234 2.345; y: 1.5 2.5",
		"x\ty\n1.234\t1\n1,5\t2\n":                "x: 1.234 1.5; y: 1 2",
		"x,y\n\"12,34,567\",0.5\n":                "x: 1.234567e+06; y: 0.5",
		"blood pressure ,\"a,b\",a=b,年齢\n1,2,3,4": "blood pressure: 1; a,b: 2; a=b: 3; 年齢: 4",
		"My report\nfull name,age\nAnn Lee,3\n":   "full name: <Ann Lee>; age: 3",
	} {
		if got, err := understand(text); got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	long := gzipped("x,y\n" + strings.Repeat("1.25,2.5\n", 200_000))
	for _, c := range [][2]string{
		{"", "t.csv is empty"},
		{"x,y\n", "no rows of data"},
		{"x,y\n1,2\n3\n4,5\n", "t.csv, line 3 has 1 of the 2 cells"},
		{"x,y,z\n1,2,3\n4,5\n", "line 3 has 2 of the 3 cells"},
		{"g,y\na,1\nb\n", "line 3 has 1 of the 2 cells"},
		{"x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells, but the header has 2"},
		{"x,y\n1,2,3\n4,5,6\n", "line 2 has 3 cells, but the header has 2"},
		{"x,y,z\n1,2\n4,5\n", "line 2 has 2 of the 3 cells"},
		{"x,y,z\n1,2,3,4\n5,6,7,8\n", "line 2 has 4 cells, but the header has 3"},
		{"x\n1,5\n2,5\n", "line 2 has 2 cells, but the header has 1"},
		{"x,y, x\n1,2,3\n", `columns 1 and 3 are both named "x"`},
		{"x,y\n1,\"a\n2,b\n", "line 2: a quote opens"},
		{"x,y\n1,\"a\n2,\"b\"\n", "line 2: a quote opens"},
		{"x,g\n1,\"a\nb\"\nabout 2,c\n3,d\n", `t.csv, line 4, column "x": "about 2" is text in a number column`},
		{"x,y\nabc,2\n3,4\n5,6\n", `line 2, column "x": "abc" is text`},
		{"x,y\n1,2\n3,4\nabc,6\n", `line 4, column "x": "abc" is text`},
		{"1.5 abc\n3 4\n5 6\n", `line 1, column "V2": "abc" is text`},
		{"x\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n" + strings.Repeat("<1\n", 20), `line 15, column "x": "<1" is text in a number column`},
		{"x,y\nkg,cm\n3,4\n5,6\n", "row of units"},
		{"x,y\n1,2\n-Inf,4\n", `line 3, column "x": "-Inf" is not a finite number`},
		{"x,y\n1,1e999\n", "not a finite number"},
		{"x,y\n1,2\n2,3\n0x10,4\n", "is text"},
		{"x,y\n\"1,234\",2\n", "may have a decimal mark or a thousands mark"},
		{"x,y\n1.234,\"1,5\"\n2.345,\"2,5\"\n", "may have a decimal mark or a thousands mark"},
		{",g,x,y\nr1,a,none,1\nr2,a,2,2\nr3,a,3,3\n", `line 2, column "x": "none" is text`},
		{"x;y\n1.234;2\n", "may have a decimal mark or a thousands mark"},
		{"x;y\n1,5;2\n2,5;3\n3.5;4\n", `"3.5" has another decimal mark`},
		{"x,y\n$1,2\n$2,2\n€3,4\n", "another unit"},
		{"x,y\n10%,2\n20%,2\n0.3,4\n", "another unit"},
		{utf16(clean, unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16 without a byte-order mark"},
		{long[:len(long)-100], "cut short"},
		{`[{"x": 1}]`, "is JSON"},
		{"\xd0\xcf\x11\xe0\xa1\xb1", "old or password-protected Excel"},
		{"PAR1\x15\x00\x00", "damaged"},
		{"PK\x03\x04\x00", "as an xlsx workbook"},
		{strings.Repeat("1,", maxColumns) + "1\n", "more than 16384 columns"},
		{"x,y\n1," + strings.Repeat("a", maxLineBytes), "line 2: the line is longer than 1 MiB"},
	} {
		if got, err := understand(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %.60q, %v; want an error with %q", c[0], got, err, c[1])
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		clean:                          "",
		"# a comment\n" + clean:        "",
		"Report\n\n" + clean:           `t.csv: skipped line 1, above the table: "Report"`,
		clean + "Total,,5730\n":        `t.csv: skipped line 5, below the table: "Total  5730"`,
		cleanRows:                      "t.csv seems to have no header, so its columns are named V1, V2, …",
		"g,y\nTotal,1\na,2\n":          `t.csv, line 2 is inside the table, so it counts as data; delete it if it sums other rows: "Total 1"`,
		clean + "4,A,1\n":              `column "g" spells a level in several ways, which count as one: "A"`,
		clean + "4,Z\xfcrich,1\n":      `column "g" has text in another encoding, which is kept byte for byte; to read it as letters, ` + saveAsUTF8,
		clean + "4,Zu\u0308rich,1\n\n": "",
	} {
		if got := strings.Join(mustRead(t, text).Warnings(), "\n"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestReadFailureIsNotAnEndOfFile(t *testing.T) {
	failure := errors.New("disk on fire")
	rows := strings.NewReader("x,y\n" + strings.Repeat("1,2\n", maxLineBytes/2) + "1")
	if _, err := Read(io.MultiReader(rows, iotest.ErrReader(failure)), "t.csv"); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestChunksMatchTheWholeFile(t *testing.T) {
	var text strings.Builder
	text.WriteString("Title\r\nn;x\r\n0;0,5\r\n1;1,5\r\n")
	for i := 2; i < 2*chunkRows; i++ {
		fmt.Fprintf(&text, "%d;\"1.%03d\"\r\n", i, i%1000)
	}
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text.String()+"Total;9\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for chunk, skipped := range []string{"above", "below"} {
		table, err := r.Next()
		if err != nil || table.Rows() != chunkRows {
			t.Fatalf("chunk %d: %v", chunk, err)
		}
		x, last := table.Columns()[1], (chunk+1)*chunkRows-1
		if values, err := x.Numbers(); err != nil || values[chunkRows-1] != float64(1000+last%1000) {
			t.Errorf("chunk %d: wrong last value, or %v", chunk, err)
		}
		if got := x.Locate(chunkRows - 1); got != fmt.Sprintf(`%s, line %d, column "x"`, path, last+3) {
			t.Errorf("chunk %d ends at %s", chunk, got)
		}
		if warnings := table.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], skipped) {
			t.Errorf("chunk %d warns %q", chunk, warnings)
		}
	}
	for range 2 {
		if _, err := r.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("after the end: %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range sameAsClean {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Read(strings.NewReader(text), "t.csv")
		if err != nil {
			return
		}
		table.Warnings()
		for _, c := range table.Columns() {
			values, err := c.Numbers()
			if c.Len() != table.Rows() || err == nil && len(values) != c.Len() {
				t.Errorf("column %q has the wrong length", c.Name())
			}
			_, levels := c.Categories()
			if _, err := c.Codes(levels); err != nil {
				t.Errorf("a column does not match its own levels: %v", err)
			}
		}
	})
}
