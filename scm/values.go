package scm

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/table"
)

// Values are rows of a model's variables, by column: values[j][i] is variable j
// in row i. Text stands as its level's index, and NaN is missing.
type Values [][]float64

// Rows counts the rows.
func (v Values) Rows() int {
	for _, column := range v {
		if column != nil {
			return len(column)
		}
	}
	return 0
}

// Slice returns the rows from one index up to another, without copying.
func (v Values) Slice(from, to int) Values {
	part := make(Values, len(v))
	for j, column := range v {
		part[j] = column[from:to:to]
	}
	return part
}

// Take copies the given rows, which may repeat.
func (v Values) Take(rows []int) Values {
	part := make(Values, len(v))
	for j, column := range v {
		part[j] = array.Pick(column, rows)
	}
	return part
}

// Unknown returns rows in which every value is missing.
func (m *Model) Unknown(rows int) Values {
	values := make(Values, len(m.nodes))
	for j := range values {
		values[j] = gaps(rows)
	}
	return values
}

func gaps(rows int) []float64 { return slices.Repeat([]float64{math.NaN()}, rows) }

// Read binds a table's columns to the model's variables by name. A latent
// variable is missing throughout, and a defined one needs no column.
func (m *Model) Read(data *table.Table) (Values, error) {
	data = data.Answering(m.graph.Nodes())
	values := make(Values, len(m.nodes))
	for j, n := range m.nodes {
		if n.Latent || n.Formula != "" && !data.Has(n.Name) {
			values[j] = gaps(data.Rows())
			continue
		}
		column, err := data.Column(n.Name)
		if err != nil {
			return nil, err
		}
		if values[j], err = n.Read(column); err != nil {
			return nil, err
		}
	}
	if err := m.applyDefinitions(values, data); err != nil {
		return nil, err
	}
	return values, nil
}

// Table is the inverse of [Model.Read]. It includes the latent variables.
func (m *Model) Table(values Values) *table.Table {
	columns := make([]*table.Column, len(m.nodes))
	for j, n := range m.nodes {
		columns[j] = n.Write(values[j])
	}
	data, _ := table.New(columns...) // The names are distinct and the lengths equal.
	return data
}
