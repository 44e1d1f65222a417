package scm

import (
	"fmt"
	"math"

	"github.com/causalflow/causalflow/internal/formula"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// roundingShare is how far a defined column may stray from its formula, as a
// share of its standard deviation. It allows for values rounded in the file.
const roundingShare = 0.02

// Define returns the node of a variable that follows exactly from others by
// arithmetic, such as Define("profit", "revenue - cost").
func Define(name, arithmetic string) (Node, error) {
	parsed, err := formula.Parse(arithmetic)
	if err != nil {
		return Node{}, fmt.Errorf("defining %q: %w", name, err)
	}
	if len(parsed.Names) == 0 {
		return Node{}, fmt.Errorf("defining %q: the formula %q uses no variable", name, arithmetic)
	}
	return Node{
		Variable:  mechanism.Variable{Name: name, Type: mechanism.Continuous},
		Parents:   parsed.Names,
		Mechanism: mechanism.Exact(parsed.Eval),
		Formula:   arithmetic,
	}, nil
}

// applyDefinitions fills the gaps of defined variables wherever their inputs
// are known, and refuses a cell that contradicts its formula.
func (m *Model) applyDefinitions(values Values, data *table.Table) error {
	for j, n := range m.nodes {
		if n.Formula == "" {
			continue
		}
		computed := make([]float64, values.Rows())
		m.Given(j, values).Mean(computed)
		spread := n.Summary.SD
		if spread == 0 {
			spread = summarise(values[j]).SD
		}
		for i, want := range computed {
			switch stated := values[j][i]; {
			case n.lacksParent(values, i):
			case math.IsNaN(want) || math.IsInf(want, 0):
				return fmt.Errorf("%s: the formula of %q, %s, has no finite value; correct the row or the formula", locate(data, n.Parents[0], i), n.Name, n.Formula)
			case math.IsNaN(stated):
				values[j][i] = want
			case math.Abs(stated-want) > roundingShare*spread+1e-9*math.Abs(want):
				return fmt.Errorf("%s: the value is %g but its formula, %s, gives %g; correct the cell or the formula", locate(data, n.Name, i), stated, n.Formula, want)
			}
		}
	}
	return nil
}

func (n *node) lacksParent(values Values, row int) bool {
	for _, parent := range n.parents {
		if math.IsNaN(values[parent][row]) {
			return true
		}
	}
	return false
}
