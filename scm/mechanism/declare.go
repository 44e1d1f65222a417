package mechanism

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/table"
)

var typeNames = []string{
	string(Continuous), string(Positive), string(Bounded), string(ZeroInflated),
	string(Count), string(Binary), string(Ordinal), string(Unordered),
}

// Declare reads a column as the given type, or infers one if that is empty. A
// colon adds the limits or the order: "bounded:0,10", "ordinal:low,medium,high".
func Declare(column *table.Column, declared Type) (Column, error) {
	if declared == "" {
		return Infer(column)
	}
	name, list, _ := strings.Cut(string(declared), ":")
	var arguments []string
	if list != "" {
		arguments = strings.Split(list, ",")
		for i := range arguments {
			arguments[i] = strings.TrimSpace(arguments[i])
		}
	}
	v, err := declare(column, Type(strings.ToLower(strings.TrimSpace(name))), arguments)
	if err == nil {
		err = v.Validate()
	}
	if err != nil {
		return Column{}, fmt.Errorf("type %q for %q: %w", declared, column.Name(), err)
	}
	data, err := v.Read(column)
	if err != nil {
		return Column{}, err
	}
	if err := survey(data).checkRange(column.Name(), len(data)); err != nil {
		return Column{}, err
	}
	return Column{v, data}, nil
}

func declare(column *table.Column, kind Type, arguments []string) (Variable, error) {
	v := Variable{Name: column.Name(), Type: kind}
	var err error
	switch {
	case !slices.Contains(typeNames, string(kind)):
		err = fmt.Errorf("no such type: %s", suggest.Remedy(string(kind), typeNames))
	case kind == Bounded:
		v.Low, v.High, err = parseLimits(arguments)
	case kind == Ordinal && arguments != nil:
		v.Levels, v.Values = arguments, indices(len(arguments))
	case arguments != nil:
		err = fmt.Errorf("a %s variable takes nothing after the colon", kind)
	case kind == Unordered, kind == Binary && !column.IsNumeric():
		_, levels := column.Categories()
		v = Category(v.Name, levels...)
		if kind == Binary {
			v.Type = Binary // so that a third level is refused
		}
	case kind == Ordinal && !column.IsNumeric():
		_, levels := column.Categories()
		err = fmt.Errorf("give the order of %s, as in ordinal:low,medium,high", suggest.List(levels))
	case kind == Ordinal, kind == Binary:
		v.Values, err = column.Numbers()
		v.Values = slices.DeleteFunc(v.Values, math.IsNaN)
		slices.Sort(v.Values)
		v.Values = slices.Clone(slices.Compact(v.Values))
	}
	return v, err
}

func parseLimits(arguments []string) (low, high float64, err error) {
	if arguments == nil {
		return 0, 1, nil
	}
	low, lowErr := strconv.ParseFloat(arguments[0], 64)
	high, highErr := strconv.ParseFloat(arguments[len(arguments)-1], 64)
	if len(arguments) != 2 || lowErr != nil || highErr != nil || math.IsInf(high-low, 0) {
		return 0, 0, fmt.Errorf("%q are not two limits, as in bounded:0,100", arguments)
	}
	return low, high, nil
}
