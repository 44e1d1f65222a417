package table

import (
	"slices"
	"testing"
)

func TestAnsweringForgivesCaseOnlyWhereThatIsSafe(t *testing.T) {
	data, err := New(NumberColumn("MPG", []float64{1}), NumberColumn("x", []float64{2}), NumberColumn("Ab", []float64{3}), NumberColumn("aB", []float64{4}))
	if err != nil {
		t.Fatal(err)
	}
	data = data.Answering([]string{"mpg", "x", "X", "ab"})
	if !data.Has("mpg") || data.Has("X") || data.Has("ab") {
		t.Errorf("it has mpg: %v, X: %v, ab: %v", data.Has("mpg"), data.Has("X"), data.Has("ab"))
	}
	replaced := data.With(NumberColumn("mpg", []float64{9}))
	if !slices.Equal(replaced.Names(), data.Names()) || replaced.Columns()[0].Text(0) != "9" {
		t.Errorf("replacing mpg gave the columns %q", replaced.Names())
	}
}
