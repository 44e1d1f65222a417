package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func texts(c *Column) []string {
	cells := make([]string, c.Len())
	for row := range cells {
		cells[row] = c.Text(row)
	}
	return cells
}

func column(cells string) *Column { return TextColumn("c", strings.Split(cells, "|")) }

func TestNumbersAreReadAndWrittenExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := rapid.StringMatching(`-?[0-9]{1,12}(\.[0-9]{0,12})?(e-?[0-9]{1,2})?`).Draw(t, "typed")
		want, _ := strconv.ParseFloat(typed, 64)
		if got, ok := parsePlain(typed, '.'); !ok || got != want {
			t.Errorf("%s reads as %v", typed, got)
		}
		v := rapid.Float64().Draw(t, "v")
		if got, _ := parsePlain(string(appendNumber(nil, v)), '.'); got != v {
			t.Errorf("%v comes back as %v", v, got)
		}
	})
}

func TestCategories(t *testing.T) {
	for _, c := range []struct {
		column *Column
		want   string
	}{
		{column("b|a||b"), "[1 0 NaN 1] [a b]"},
		{column("a|B|c"), "[0 1 2] [a B c]"},
		{column("10|9|9.0|9"), "[1 0 0 0] [9 10]"},
		{column("01|1|1.10|1.1"), "[0 1 3 2] [01 1 1.1 1.10]"},
		{column("No| no|no|NO.|ｎｏ|yes"), "[0 0 0 0 0 1] [no yes]"},
		{column("é|e\u0301|e"), "[1 1 0] [e é]"},
		{column("AA|Aa|aa"), "[0 1 2] [AA Aa aa]"},
		{column("\xe9|\xe8|a"), "[2 1 0] [a \xe8 \xe9]"},
		{NumberColumn("c", []float64{10, math.NaN(), 2}), "[1 NaN 0] [2 10]"},
		{CategoryColumn("c", []float64{0, 2, math.NaN()}, []string{"z", "unused", "NA"}), "[1 0 NaN] [NA z]"},
	} {
		if got := fmt.Sprint(c.column.Categories()); got != c.want {
			t.Errorf("%q: got %s, want %s", texts(c.column), got, c.want)
		}
	}
}

func TestCodes(t *testing.T) {
	codes, err := column("TRUE| false|NA|1e0").Codes([]string{"true", "false", "1"})
	if got := fmt.Sprint(codes); got != "[0 1 NaN 2]" {
		t.Errorf("got %s, %v", got, err)
	}
	const want = `row 2, column "c": "aa" is not a known level; choose from "AA", "Aa"`
	if _, err := column("AA|aa").Codes([]string{"AA", "Aa"}); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestReplaceKeepsWhatWasTyped(t *testing.T) {
	nan := math.NaN()
	once := column("1.50|007|NA|NA|2").Replace([]float64{1.5, 7, nan, 4, 2.5})
	for want, c := range map[string]*Column{
		"1.50|007|NA|4|2.5": once,
		"1.50|8|NA|4|2":     once.Replace([]float64{1.5, 8, nan, 4, 2}),
		"2.5|1.50":          once.take([]int{4, 0}),
		"1.5|3.5|4|NA":      column("1,5|2,5|4|NA").Replace([]float64{1.5, 3.5, 4, nan}),
		"YES|yes|":          column("YES|no|no").ReplaceCodes([]float64{1, 1, nan}, []string{"no", "yes"}),
	} {
		if got := strings.Join(texts(c), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNumbersBelongToTheCaller(t *testing.T) {
	for _, c := range []*Column{column("1"), column("1" + strings.Repeat("|3", chunkRows)), NumberColumn("c", []float64{1})} {
		first, _ := c.Numbers()
		first[0] = 2
		if again, _ := c.Numbers(); again[0] != 1 {
			t.Error("the column changed")
		}
	}
}

func TestTable(t *testing.T) {
	table := mustRead(t, "Weight ,x,X,Gro\u0308ße\n1,2,3,4\n5,6,7,8\n")
	for name, want := range map[string]string{"Weight": "1", "x": "2", "X": "3", "Größe": "4"} {
		if c, err := table.Column(" " + name); err != nil || c.Text(0) != want || c.Name() != name || !table.Has(name) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, err := table.Column("Wieght"); err == nil || err.Error() != `t.csv has no column "Wieght"; did you mean "Weight"?` {
		t.Errorf("got %v", err)
	}
	changed := table.With(NumberColumn("new", []float64{0, 9}), NumberColumn("Größe", []float64{0, -1})).Take([]int{1, 1})
	if got, _ := meaning(changed); got != "Weight: 5 5; x: 6 6; X: 7 7; Gro\u0308ße: -1 -1; new: 9 9" {
		t.Errorf("got %s", got)
	}
	if got := changed.Columns()[0].Locate(0); got != `t.csv, line 3, column "Weight"` {
		t.Errorf("got %s", got)
	}
	if !slices.Equal(texts(table.Columns()[3]), []string{"4", "8"}) {
		t.Error("the original changed")
	}
	if _, err := New(column("1"), NumberColumn("d", nil)); err == nil {
		t.Error("columns of different lengths made a table")
	}
}
