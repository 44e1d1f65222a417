package density

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

// cellPoints is how many points of a row's cell give the flow's mass there.
const cellPoints = 8

// Scores say how usual each row of a table is.
type Scores struct {
	// LogDensity is in the data's own units. In a row with gaps it is that of the other values.
	LogDensity []float64
	// AnomalyRank is 1 for the least likely row. It is NaN in a row with gaps,
	// whose density is of fewer values and so cannot be compared.
	AnomalyRank []float64
}

// Score returns the log-density and the anomaly rank of each row.
func (m *Model) Score(ctx context.Context, data *table.Table) (*Scores, error) {
	values, err := m.read(data)
	if err != nil {
		return nil, err
	}
	s := &Scores{LogDensity: make([]float64, data.Rows()), AnomalyRank: slices.Repeat([]float64{math.NaN()}, data.Rows())}
	coordinates, logJacobian := m.encode(values, middle)
	err = m.infer(ctx, data, coordinates, gapDraws, 0, func(row int, _ []int, _ [][]float64, logDensity float64) {
		s.LogDensity[row] = logDensity + logJacobian[row]
	})
	if err != nil {
		return nil, err
	}
	complete := completeRows(values)
	densities, err := m.logDensity(ctx, values.Take(complete))
	if err != nil {
		return nil, err
	}
	for k, row := range complete {
		s.LogDensity[row] = densities[k]
	}
	slices.SortFunc(complete, func(a, b int) int { return cmp.Or(cmp.Compare(s.LogDensity[a], s.LogDensity[b]), a-b) })
	for rank, row := range complete {
		s.AnomalyRank[row] = float64(rank + 1)
	}
	return s, nil
}

// logDensity averages the flow over each row's cell, on the same Latin hypercube for all rows.
func (m *Model) logDensity(ctx context.Context, values scm.Values) ([]float64, error) {
	points := 1
	if slices.ContainsFunc(m.Axes, (*axis).hasCells) {
		points = cellPoints
	}
	rng, slots := rand.New(rand.NewPCG(0, 0)), make([][]int, len(m.Axes))
	for j := range slots {
		slots[j] = rng.Perm(points)
	}
	total := make([]float64, values.Rows())
	for k := 0; k < points && len(total) > 0; k++ {
		coordinates, logJacobian := m.encode(values, func(j int) float64 { return (float64(slots[j][k]) + 0.5) / float64(points) })
		densities, err := m.Flow.LogDensity(ctx, coordinates, nil)
		if err != nil {
			return nil, err
		}
		floats.Add(densities, logJacobian)
		for i := 0; k > 0 && i < len(total); i++ {
			densities[i] = floats.LogSumExp([]float64{densities[i], total[i]})
		}
		total = densities
	}
	floats.AddConst(-math.Log(float64(points)), total)
	return total, nil
}

// Table returns the scored table with the columns "log_density" and "anomaly_rank".
func (s *Scores) Table(data *table.Table) *table.Table {
	return data.Append(table.NumberColumn("log_density", s.LogDensity), table.NumberColumn("anomaly_rank", s.AnomalyRank))
}
