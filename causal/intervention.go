package causal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// An Intervention changes one variable from outside the system. A shift or a
// scale acts on the value that it would have had under the other interventions.
type Intervention struct {
	variable string
	operator string // "=", "+=", "-=", "*=", "/=" or free
	value    string // as a user would type it, unless the column holds it
	column   string
}

// Set gives a variable a number.
func Set(variable string, value float64) Intervention { return byNumber(variable, "=", value) }

// SetLevel gives a text variable one of its levels.
func SetLevel(variable, level string) Intervention {
	return Intervention{variable: variable, operator: "=", value: level}
}

// SetFrom gives a variable, in each row, the value of another column. It leaves
// alone a row in which that is missing.
func SetFrom(variable, column string) Intervention {
	return Intervention{variable: variable, operator: "=", column: column}
}

// Shift adds to a variable.
func Shift(variable string, amount float64) Intervention { return byNumber(variable, "+=", amount) }

// Scale multiplies a variable.
func Scale(variable string, factor float64) Intervention { return byNumber(variable, "*=", factor) }

func byNumber(variable, operator string, value float64) Intervention {
	return Intervention{variable: variable, operator: operator, value: strconv.FormatFloat(value, 'g', -1, 64)}
}

// ParseIntervention reads x=1.5, x=level, x+=2, x-=2, x*=0.9 or x/=2, where
// @column may stand for the value. The model tells where a name like a=b ends.
func ParseIntervention(text string, model *scm.Model) (Intervention, error) {
	name, operator, value, ok := cutAtOperator(text, []string{"+=", "-=", "*=", "/=", "="}, model.Graph().Has)
	if !ok || value == "" {
		return Intervention{}, fmt.Errorf("%q is not an intervention; write x=1.5, x=level, x+=2 or x*=0.9", text)
	}
	j, err := model.Index(name)
	if err != nil {
		return Intervention{}, err
	}
	if column, perRow := strings.CutPrefix(value, "@"); perRow {
		_, err := model.Node(j).Parse(value)
		if isLevel := err == nil; !isLevel { // A level may be spelled "@home".
			return Intervention{variable: name, operator: operator, column: unquote(column)}, nil
		}
	}
	return Intervention{variable: name, operator: operator, value: value}, nil
}

// Variable names what the intervention changes.
func (iv Intervention) Variable() string { return iv.variable }

// String returns the intervention as [ParseIntervention] reads it.
func (iv Intervention) String() string {
	if iv.column != "" {
		return iv.variable + iv.operator + "@" + iv.column
	}
	return iv.variable + iv.operator + iv.value
}

// Describe words the intervention for a person.
func (iv Intervention) Describe() string {
	verb := map[string]string{"=": "set to", "+=": "raised by", "-=": "lowered by", "*=": "multiplied by", "/=": "divided by"}[iv.operator]
	if iv.column != "" {
		return fmt.Sprintf("%s %s each row's %s", iv.variable, verb, iv.column)
	}
	if amount, negative := strings.CutPrefix(iv.value, "-"); negative && iv.operator == "+=" {
		return fmt.Sprintf("%s lowered by %s", iv.variable, amount)
	}
	return fmt.Sprintf("%s %s %s", iv.variable, verb, iv.value)
}

// MarshalText is String.
func (iv Intervention) MarshalText() ([]byte, error) { return []byte(iv.String()), nil }

// operand is the variable as which the intervention's value is read: its own
// type where that has levels or steps to respect, and else any number.
func (iv Intervention) operand(v mechanism.Variable) (mechanism.Variable, error) {
	switch {
	case iv.operator != "=" && v.IsText():
		return v, fmt.Errorf("%s: %q is a category and can only be set, to one of %s", iv, v.Name, v.Domain())
	case iv.operator == "=" && (v.Values != nil || v.Type == mechanism.Count):
		return v, nil
	}
	return mechanism.Variable{Name: v.Name, Type: mechanism.Continuous}, nil
}

// affine returns the intervention as x → scale·x + shift.
func (iv Intervention) affine(value float64) (scale, shift float64) {
	switch iv.operator {
	case "+=", free:
		return 1, value
	case "-=":
		return 1, -value
	case "*=":
		return value, 0
	case "/=":
		return 1 / value, 0
	}
	return 0, value
}
