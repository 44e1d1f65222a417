package causal

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// A Condition compares a column with a value, as in age > 65 or region = north.
type Condition struct {
	Variable string
	Operator string // "=", "!=", "<", "<=", ">" or ">="
	Value    string
}

var comparisons = map[string]func(x, limit float64) bool{
	"=":  func(x, limit float64) bool { return x == limit },
	"!=": func(x, limit float64) bool { return x != limit },
	"<":  func(x, limit float64) bool { return x < limit },
	"<=": func(x, limit float64) bool { return x <= limit },
	">":  func(x, limit float64) bool { return x > limit },
	">=": func(x, limit float64) bool { return x >= limit },
}

// ParseCondition reads a comparison. The names tell where one like a=b ends.
func ParseCondition(text string, names []string) (Condition, error) {
	known := func(name string) bool { return slices.Contains(names, name) }
	name, operator, value, ok := cutAtOperator(text, []string{"==", "!=", "<=", ">=", "=", "<", ">"}, known)
	if !ok || value == "" {
		return Condition{}, fmt.Errorf("%q is not a condition; write one comparison, such as age>65 or region=north", text)
	}
	if operator == "==" {
		operator = "="
	}
	return Condition{name, operator, value}, nil
}

func (c Condition) String() string { return c.Variable + c.Operator + c.Value }

// MarshalText is String.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// test returns the condition as a function of a variable's values.
func (c Condition) test(v mechanism.Variable) (func(x float64) bool, error) {
	compare, ok := comparisons[c.Operator]
	ordering := c.Operator != "=" && c.Operator != "!="
	switch {
	case !ok:
		return nil, fmt.Errorf("%s: no such comparison; use =, !=, <, <=, > or >=", c)
	case ordering && v.IsText() && v.Type != mechanism.Ordinal:
		return nil, fmt.Errorf("%s: the levels of %q have no order; use = or !=", c, v.Name)
	case ordering && !v.IsText():
		v.Values = nil // A limit may fall between two levels.
	}
	limit, err := v.Parse(c.Value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	return func(x float64) bool { return compare(x, limit) }, nil
}

// narrow deselects the rows that fail the condition, and counts those that it
// deselects only because their cell is missing.
func (c Condition) narrow(selected []bool, model *scm.Model, data *table.Table) (untested int, err error) {
	column, err := data.Column(c.Variable)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c, err)
	}
	c, column, err = c.inDays(column)
	if err != nil {
		return 0, err
	}
	read, err := c.read(column, model)
	if err != nil {
		return 0, err
	}
	holds, err := c.test(read.Variable)
	if err != nil {
		return 0, err
	}
	for i, x := range read.Data {
		if selected[i] && math.IsNaN(x) {
			untested++
		}
		selected[i] = selected[i] && !math.IsNaN(x) && holds(x)
	}
	return untested, nil
}

// inDays turns a comparison with a date into one of numbers. A cell's time of day does not count.
func (c Condition) inDays(column *table.Column) (Condition, *table.Column, error) {
	limit, isDate := day(c.Value)
	if !isDate || c.Operator == "=" || c.Operator == "!=" {
		return c, column, nil
	}
	days, _ := column.Categories()
	for i, code := range days {
		if math.IsNaN(code) {
			continue
		}
		text := strings.TrimSpace(column.Text(i))
		if days[i], isDate = day(text[:min(len(text), len(time.DateOnly))]); !isDate {
			return c, nil, fmt.Errorf("%s: %q is not a date like %s", column.Locate(i), text, c.Value)
		}
	}
	return Condition{Operator: c.Operator, Value: fmt.Sprint(limit)}, table.NumberColumn(column.Name(), days), nil
}

func day(text string) (float64, bool) {
	date, err := time.Parse(time.DateOnly, text)
	return float64(date.Unix()) / (24 * time.Hour).Seconds(), err == nil
}

// read types a column as the model does or, outside the model, by the
// condition's value, since one chunk of a file may not show every level.
func (c Condition) read(column *table.Column, model *scm.Model) (read mechanism.Column, err error) {
	read.Variable = mechanism.Variable{Name: column.Name(), Type: mechanism.Continuous}
	_, notNumber := read.Parse(c.Value)
	if j, err := model.Index(c.Variable); err == nil {
		read.Variable = model.Node(j).Variable
	} else if notNumber != nil || !column.IsNumeric() {
		codes, levels := column.Categories()
		for i, code := range codes {
			if !math.IsNaN(code) {
				codes[i] = array.Indicator(strings.EqualFold(levels[int(code)], c.Value))
			}
		}
		return mechanism.Column{Variable: mechanism.Category(column.Name(), "not "+c.Value, c.Value), Data: codes}, nil
	}
	read.Data, err = read.Read(column)
	return read, err
}
