package causal

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm/table"
)

func readWeights(data *table.Table, name string) ([]float64, error) {
	if name == "" {
		return nil, nil
	}
	column, err := data.Column(name)
	if err != nil {
		return nil, err
	}
	weights, err := column.Numbers()
	if err != nil {
		return nil, err
	}
	for i, weight := range weights {
		if weight < 0 || math.IsNaN(weight) {
			return nil, fmt.Errorf("%s: a weight must be zero or more, not %q", column.Locate(i), column.Text(i))
		}
	}
	total := floats.Sum(weights)
	if total == 0 {
		return nil, fmt.Errorf("every weight in %q is zero", name)
	}
	floats.Scale(total/floats.Dot(weights, weights), weights)
	return weights, nil
}
