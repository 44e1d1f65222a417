package linear

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/internal/suggest"
)

// maxStatements bounds the definitions and the constraints of a model.
const maxStatements = 1000

// labels computes a model's definitions and constraints from its labelled cells.
type labels struct {
	cellOf      map[string]int // a label's first cell
	definitions []lavaan.Definition
	constraints []lavaan.Constraint
}

func newLabels(cells []cell, model *lavaan.Model) (labels, error) {
	l := labels{map[string]int{}, model.Definitions, model.Constraints}
	if len(l.definitions)+len(l.constraints) > maxStatements {
		return l, fmt.Errorf("the model has more than the limit of %d definitions and constraints", maxStatements)
	}
	known := map[string]bool{}
	for i, c := range cells {
		if c.Label != "" && !known[c.Label] {
			known[c.Label], l.cellOf[c.Label] = true, i
		}
	}
	for _, d := range l.definitions {
		if known[d.Name] {
			return l, fmt.Errorf("%s := %s takes a name that is already a label; choose another", d.Name, d.Value.Text)
		}
		if err := checkLabels(known, d.Value); err != nil {
			return l, err
		}
		known[d.Name] = true
	}
	for _, c := range l.constraints {
		if err := checkLabels(known, c.Left, c.Right); err != nil {
			return l, err
		}
	}
	return l, nil
}

func checkLabels(known map[string]bool, expressions ...lavaan.Expr) error {
	for _, e := range expressions {
		for _, name := range e.Names {
			if known[name] {
				continue
			}
			remedy := fmt.Sprintf("give a parameter that label, as in y ~ %s*x", name)
			if len(known) > 0 {
				remedy = suggest.Remedy(name, slices.Sorted(maps.Keys(known)))
			}
			return fmt.Errorf("%s uses %q, which is no label or earlier definition; %s", e.Text, name, remedy)
		}
	}
	return nil
}

// evaluate returns the definitions' values, then how far each constraint is from holding.
func (l *labels) evaluate(cellValue func(i int) float64) []float64 {
	defined := map[string]float64{}
	eval := func(e lavaan.Expr) float64 {
		arguments := make([]float64, len(e.Names))
		for k, name := range e.Names {
			if i, ok := l.cellOf[name]; ok {
				arguments[k] = cellValue(i)
			} else {
				arguments[k] = defined[name]
			}
		}
		return e.Eval(arguments)
	}
	var results []float64
	for _, d := range l.definitions {
		defined[d.Name] = eval(d.Value)
		results = append(results, defined[d.Name])
	}
	for _, c := range l.constraints {
		results = append(results, eval(c.Left)-eval(c.Right))
	}
	return results
}

// linearise is evaluate with each result's gradient, by central differences.
// A parameter's unit is a change that is small for the likelihood.
func (l *layout) linearise(parameters, unit []float64) (results []float64, gradients matrix) {
	const relativeStep = 1e-5
	moved := slices.Clone(parameters)
	at := func(i int) float64 { return l.cells[i].at(moved) }
	results = l.evaluate(at)
	gradients = newMatrix(len(results), len(parameters))
	for k, value := range parameters {
		if l.cells[l.first[k]].Label == "" {
			continue
		}
		step := relativeStep * max(math.Abs(value), unit[k])
		moved[k] = value + step
		above := l.evaluate(at)
		moved[k] = value - step
		below := l.evaluate(at)
		moved[k] = value
		for i := range results {
			gradients.row(i)[k] = (above[i] - below[i]) / (2 * step)
		}
	}
	return results, gradients
}
