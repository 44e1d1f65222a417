package mechanism

import (
	"context"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/internal/normal"
)

// AsFlow returns a continuous variable's mechanism as a flow of one column, given its parents.
func AsFlow(m Mechanism) flows.Invertible { return invertible{m} }

type invertible struct{ Mechanism }

func (m invertible) check(ctx context.Context, columns [][]float64) error {
	if m.Noises() != 1 || len(columns) != 1 {
		return fmt.Errorf("a mechanism is a flow of one column and one noise, not %d and %d", len(columns), m.Noises())
	}
	return ctx.Err()
}

func (m invertible) ToNoise(ctx context.Context, x, given [][]float64) (noise [][]float64, logDet []float64, err error) {
	if err := m.check(ctx, x); err != nil {
		return nil, nil, err
	}
	rows := len(x[0])
	noise, logDet = [][]float64{make([]float64, rows)}, make([]float64, rows)
	conditional := m.Given(given, rows)
	conditional.Abduct(noise, x[0])
	conditional.LogDensity(logDet, x[0])
	for i, z := range noise[0] {
		logDet[i] -= normal.LogPDF(z)
	}
	return noise, logDet, nil
}

func (m invertible) FromNoise(ctx context.Context, noise, given [][]float64) ([][]float64, error) {
	if err := m.check(ctx, noise); err != nil {
		return nil, err
	}
	x := slices.Clone(noise[0])
	m.Given(given, len(x)).Generate(x, noise)
	return [][]float64{x}, nil
}
