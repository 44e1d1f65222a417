package mechanism

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/causalflow/causalflow/internal/smooth"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/table"
)

// MaxLevels is the most levels that a variable may have.
const MaxLevels = 5000

// A Type is the kind of values that a variable takes.
type Type string

// The types of variable.
const (
	Continuous   Type = "continuous"    // any number
	Positive     Type = "positive"      // above zero
	Bounded      Type = "bounded"       // from Low to High, perhaps with a mass at either
	ZeroInflated Type = "zero-inflated" // exactly zero, or a positive amount
	Count        Type = "count"         // 0, 1, 2, …
	Binary       Type = "binary"        // one of two values
	Ordinal      Type = "ordinal"       // one of a few ordered values
	Unordered    Type = "unordered"     // one of several levels with no order
)

// A Variable is a named column's type and domain. Numbers stand for
// themselves, and text stands as its index in Levels.
type Variable struct {
	Name string `json:"name"`
	Type Type   `json:"type"`

	// Levels spell the values of a text variable, and of every unordered one.
	Levels []string `json:"levels,omitempty"`
	// Values are those that a binary, ordinal or unordered variable can take,
	// ascending: 0, 1, 2, … where it has Levels.
	Values []float64 `json:"values,omitempty"`
	// Low and High are the limits of a bounded variable.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`

	role smooth.Role // as a parent, in a fit under confounding
}

// A Column is a variable with its value in each row.
type Column struct {
	Variable
	Data []float64
}

// IsText reports whether the variable's values are spelled by its Levels.
func (v Variable) IsText() bool { return len(v.Levels) > 0 }

// Spell writes a value as it stands in a file.
func (v Variable) Spell(value float64) string {
	if v.IsText() {
		return v.Levels[int(value)]
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Parse reads one value of the variable, as a user types it.
func (v Variable) Parse(text string) (float64, error) {
	cell := table.TextColumn(v.Name, []string{text})
	values, err := v.decode(cell)
	switch {
	case err == nil && !math.IsNaN(values[0]) && (v.Values == nil || v.Allows(values[0])):
		return values[0], nil
	case v.Values == nil:
		return 0, fmt.Errorf("%q takes a finite number, not %q", v.Name, text)
	}
	return 0, fmt.Errorf("%q has no level %q: it takes %s", v.Name, text, v.Domain())
}

// Allows reports whether a value lies in the variable's domain.
func (v Variable) Allows(x float64) bool {
	switch v.Type {
	case Continuous:
		return true
	case Positive:
		return x > 0
	case Bounded:
		return v.Low <= x && x <= v.High
	case ZeroInflated:
		return x >= 0
	case Count:
		return x >= 0 && x == math.Floor(x)
	default:
		_, found := slices.BinarySearch(v.Values, x)
		return found
	}
}

// Domain words the values that the variable takes.
func (v Variable) Domain() string {
	switch v.Type {
	case Continuous:
		return "any number"
	case Positive:
		return "numbers above 0"
	case Bounded:
		return fmt.Sprintf("numbers from %g to %g", v.Low, v.High)
	case ZeroInflated:
		return "numbers from 0 up"
	case Count:
		return "whole numbers from 0 up"
	default:
		spelled := make([]string, len(v.Values))
		for i, value := range v.Values {
			spelled[i] = v.Spell(value)
		}
		return suggest.List(spelled)
	}
}

// Read returns a column's values, with NaN for a missing one, and refuses any
// that the variable cannot take.
func (v Variable) Read(column *table.Column) ([]float64, error) {
	values, err := v.decode(column)
	if err != nil || v.Type == Continuous {
		return values, err
	}
	for row, x := range values {
		if !math.IsNaN(x) && !v.Allows(x) {
			return nil, fmt.Errorf("%s: %s is not a value of this %s variable, which takes %s; correct the cell, or fit with another --type",
				column.Locate(row), column.Text(row), v.Type, v.Domain())
		}
	}
	return values, nil
}

func (v Variable) decode(column *table.Column) ([]float64, error) {
	if v.IsText() {
		return column.Codes(v.Levels)
	}
	return column.Numbers()
}

// Write is the inverse of Read.
func (v Variable) Write(values []float64) *table.Column {
	if v.IsText() {
		return table.CategoryColumn(v.Name, values, v.Levels)
	}
	return table.NumberColumn(v.Name, values)
}

// Overwrite is Write over the table's own column, if it has one: a cell whose value is unchanged stays as typed.
func (v Variable) Overwrite(data *table.Table, values []float64) *table.Column {
	column, err := data.Column(v.Name)
	switch {
	case err != nil:
		return v.Write(values)
	case v.IsText():
		return column.ReplaceCodes(values, v.Levels)
	}
	return column.Replace(values)
}

// Validate checks that the fields agree with the type.
func (v Variable) Validate() error {
	levels := len(v.Values)
	if levels > MaxLevels {
		return fmt.Errorf("%q has %d levels, and the limit is %d; merge some", v.Name, levels, MaxLevels)
	}
	valid := !v.IsText() && levels == 0
	switch v.Type {
	case Continuous, Positive, ZeroInflated, Count:
	case Bounded:
		valid = valid && v.Low < v.High
	case Binary, Ordinal, Unordered:
		valid = levels >= 2 && (v.Type != Binary || levels == 2) &&
			slices.IsSorted(v.Values) && len(slices.Compact(slices.Clone(v.Values))) == levels
		if v.IsText() || v.Type == Unordered {
			valid = valid && slices.Equal(v.Values, indices(len(v.Levels)))
		}
	default:
		return fmt.Errorf("%q has the unknown type %q", v.Name, v.Type)
	}
	if !valid {
		return fmt.Errorf("the levels or limits of %q do not suit the type %s", v.Name, v.Type)
	}
	return nil
}

// Category returns an unordered variable with the given levels, or a binary one if there are two.
func Category(name string, levels ...string) Variable {
	v := Variable{Name: name, Type: Unordered, Levels: levels, Values: indices(len(levels))}
	if len(levels) == 2 {
		v.Type = Binary
	}
	return v
}

func indices(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}
