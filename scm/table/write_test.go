package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func save(t testing.TB, table *Table, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := WriteFile(path, table); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, path string) *Table {
	t.Helper()
	table, err := ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func asCSV(t testing.TB, table *Table) string {
	t.Helper()
	text, err := os.ReadFile(save(t, table, "t.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryFormatKeepsEveryCell(t *testing.T) {
	const text = `,zip,id,day,note,'=name,x,price
0,00501,12345678901234567890,2024-01-31,"a, ""b""
c",'=1+2,0.1,$5
1,10001,12345678901234567891,1999-12-31,年齢,'-a,,$6
2,02134,12345678901234567892,2024-02-29,-,'@b,-0.30000000000000004,$7
`
	for _, name := range []string{"t.csv", "t.TSV", "t.csv.gz", "t.xlsx", "t.parquet", "t.parquet.gz"} {
		want := text
		if strings.Contains(name, "parquet") { // whose columns must have names
			want = "V1" + text
		}
		if strings.Contains(name, "xlsx") { // which keeps 15 digits
			want = strings.Replace(text, "0.30000000000000004", "0.3", 1)
		}
		if got := asCSV(t, load(t, save(t, mustRead(t, text), name))); got != want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestOtherEncodingsPassThrough(t *testing.T) {
	const text = "town,x\nZ\xfcrich,1\nGen\xe8ve,2\n"
	table := mustRead(t, text)
	if got := asCSV(t, table); got != text {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"t.xlsx", "t.parquet"} {
		if err := WriteFile(filepath.Join(t.TempDir(), name), table); err == nil || !strings.Contains(err.Error(), "UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFormulaGuard(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+2": "'=1+2", "@a": "'@a", "+a": "'+a", "-1+2": "'-1+2", "\t=a": "\"'\t=a\"", " =a": "' =a", "'=a": "''=a",
		"-2 cmd": "'-2 cmd", "a;=b": `"a;=b"`,
		"-1.5": "-1.5", "+1e3": "+1e3", "-$5": "-$5", "-": "-", "+": "+", "'tis": "'tis", "a=b": "a=b",
	} {
		if got := string(appendCell(nil, cell, false)); got != want {
			t.Errorf("%q is written %q, want %q", cell, got, want)
		}
	}
}

func TestAnyTextSurvivesCSV(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab1.,;|\t\r\n \"'=-+@#é")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(cell, 1, 8).Draw(t, "cells")
		numbers := slices.Repeat([]float64{0.5}, len(cells))
		columns := []*Column{TextColumn("text", cells), NumberColumn("x", numbers)}
		e := textEncoder{separator: ','}
		back, err := Read(strings.NewReader("text,x\n"+string(e.appendRows(nil, columns, 0, len(cells)))), "t.csv")
		if err != nil {
			t.Fatal(err)
		}
		if got := texts(back.Columns()[0]); !slices.Equal(got, cells) {
			t.Errorf("got %q", got)
		}
	})
}

func ramp(rows int) *Table {
	x, codes := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i], codes[i] = float64(i)/8, float64(i%2)
	}
	x[1] = math.NaN()
	table, _ := New(NumberColumn("x", x), CategoryColumn("g", codes, []string{"even", "odd"}))
	return table
}

// stream copies a file chunk by chunk.
func stream(from, to string, change func(*Table) *Table) error {
	r, err := Open(from)
	if err != nil {
		return err
	}
	defer r.Close()
	w, err := Create(to)
	if err != nil {
		return err
	}
	defer w.Close()
	for {
		chunk, err := r.Next()
		if errors.Is(err, io.EOF) {
			return w.Commit()
		}
		if err != nil {
			return err
		}
		if err := w.Write(change(chunk)); err != nil {
			return err
		}
	}
}

func TestStreamingAFileOntoItself(t *testing.T) {
	table := ramp(2*chunkRows + 5)
	for _, name := range []string{"t.csv", "t.parquet"} {
		path := save(t, table, name)
		if err := stream(path, path, func(chunk *Table) *Table { return chunk }); err != nil {
			t.Fatal(err)
		}
		if asCSV(t, load(t, path)) != asCSV(t, table) {
			t.Errorf("%s changed", name)
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := save(t, mustRead(t, clean), "t.parquet")
	for want, second := range map[string]string{"changed from": "y\n1\n", "not of the type": "x\n1\nabc\n"} {
		w, err := Create(path)
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(w.Write(mustRead(t, "x\n1\n")), w.Write(mustRead(t, second)))
		if !strings.Contains(fmt.Sprint(err), want) || w.Commit() == nil {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || asCSV(t, load(t, path)) != clean {
		t.Errorf("the folder changed: %v", files)
	}
	if _, err := Create("t.json"); err == nil {
		t.Error("CSV would be written as t.json")
	}
}
