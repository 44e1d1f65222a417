package scm

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm/table"
)

// ReadWeights reads a column of sampling weights, or returns nil if its name is
// empty. It scales them to sum to Kish's effective number of
// rows, so that unequal weights claim no more evidence than they hold.
func ReadWeights(data *table.Table, name string) ([]float64, error) {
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

// Experiments reads a column that names the variable that an experiment set in
// each row. It returns the variables' numbers, with -1 for an empty cell, or
// nil if the column's name is empty.
func (m *Model) Experiments(data *table.Table, name string) ([]int, error) {
	if name == "" {
		return nil, nil
	}
	column, err := data.Column(name)
	if err != nil {
		return nil, err
	}
	codes, targets := column.Categories()
	set := make([]int, len(codes))
	for i, code := range codes {
		set[i] = -1
		if math.IsNaN(code) {
			continue
		}
		if set[i], err = m.Index(targets[int(code)]); err != nil {
			return nil, fmt.Errorf("%s must name a variable or be empty, but %w", column.Locate(i), err)
		}
	}
	return set, nil
}
