package scm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A continuous model is an autoregressive flow whose mask is its graph.
var _ flows.Invertible = (*Model)(nil)

// ToNoise maps complete rows of a continuous model, laid out as [Values], to
// each variable's own noise. The model takes no given columns.
func (m *Model) ToNoise(ctx context.Context, x, _ [][]float64) (noise [][]float64, logDet []float64, err error) {
	if err := m.checkShape(x); err != nil {
		return nil, nil, err
	}
	logDet = make([]float64, Values(x).Rows())
	for j, n := range m.nodes {
		if err := n.checkInvertible(x[j]); err != nil {
			return nil, nil, err
		}
		own, part, err := mechanism.AsFlow(n.Mechanism).ToNoise(ctx, x[j:j+1], array.Pick(x, n.parents))
		if err != nil {
			return nil, nil, err
		}
		noise = append(noise, own[0])
		floats.Add(logDet, part)
	}
	return noise, logDet, nil
}

// FromNoise inverts [Model.ToNoise].
func (m *Model) FromNoise(ctx context.Context, noise, _ [][]float64) (x [][]float64, err error) {
	if err := m.checkShape(noise); err != nil {
		return nil, err
	}
	for j, n := range m.nodes {
		values, err := mechanism.AsFlow(n.Mechanism).FromNoise(ctx, noise[j:j+1], array.Pick(x, n.parents))
		if err != nil {
			return nil, fmt.Errorf("%q: %w", n.Name, err)
		}
		x = append(x, values[0])
	}
	return x, nil
}

func (m *Model) checkShape(columns [][]float64) error {
	if len(columns) != len(m.nodes) || slices.ContainsFunc(columns, func(c []float64) bool { return len(c) != len(columns[0]) }) {
		return fmt.Errorf("the model takes %d columns of one length", len(m.nodes))
	}
	return nil
}

func (n *node) checkInvertible(values []float64) error {
	if n.Mechanism.Noises() != 1 || slices.ContainsFunc(values, n.isAtom) || slices.ContainsFunc(values, math.IsNaN) {
		return fmt.Errorf("%q is discrete, defined or missing in some row, so its value does not fix one noise; use Abduct", n.Name)
	}
	return nil
}
