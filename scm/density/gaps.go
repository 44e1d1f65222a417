package density

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/posterior"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	gapDraws = 128
	gapTile  = 32
	// reach widens the sampler's starting distribution to cover a column's tails.
	reach = 1.5
)

// ImputeOptions adjust [Model.Impute].
type ImputeOptions struct {
	// Sample fills each row with one joint draw, which keeps the spread of the
	// data, in place of the mean or the likeliest level, which errs least.
	Sample bool
	Seed   uint64
}

// Impute returns the table with the gaps in the modelled columns filled, and the number filled in each.
func (m *Model) Impute(ctx context.Context, data *table.Table, opts ImputeOptions) (*table.Table, []int, error) {
	data = data.Answering(m.Columns())
	values, err := m.read(data)
	if err != nil {
		return nil, nil, err
	}
	draws := gapDraws
	if opts.Sample {
		draws = 1
	}
	coordinates, _ := m.encode(values, middle)
	filled, err := m.fill(ctx, data, coordinates, draws, opts.Seed, func(j int, drawn []float64) float64 { return m.Axes[j].typical(drawn) })
	if err != nil {
		return nil, nil, err
	}
	counts := make([]int, len(m.Axes))
	for j, a := range m.Axes {
		for i, x := range values[j] {
			if math.IsNaN(x) {
				values[j][i] = filled[j][i]
				counts[j]++
			}
		}
		data = data.With(a.Overwrite(data, values[j]))
	}
	return data, counts, nil
}

func middle(int) float64 { return 0.5 }

// typical returns the mean value, or the commonest level, of some coordinates.
func (a *axis) typical(coordinates []float64) float64 {
	for k, coordinate := range coordinates {
		coordinates[k] = a.decode(coordinate)
	}
	if a.Values == nil {
		mean := stat.Mean(coordinates, nil)
		if !a.Allows(mean) { // as with a count
			return math.Round(mean)
		}
		return mean
	}
	counts := make([]float64, len(a.Values))
	for _, x := range coordinates {
		counts[slices.Index(a.Values, x)]++
	}
	return a.Values[floats.MaxIdx(counts)]
}

// fill returns the coordinates with each gap replaced by a summary of its draws.
func (m *Model) fill(ctx context.Context, data *table.Table, coordinates scm.Values, draws int, seed uint64, summary func(j int, drawn []float64) float64) (scm.Values, error) {
	filled := make(scm.Values, len(coordinates))
	for j := range filled {
		filled[j] = slices.Clone(coordinates[j])
	}
	return filled, m.infer(ctx, data, coordinates, draws, seed, func(row int, gaps []int, drawn [][]float64, _ float64) {
		for d, j := range gaps {
			filled[j][row] = summary(j, drawn[d])
		}
	})
}

func gapsIn(coordinates scm.Values, row int) (gaps []int) {
	for j, column := range coordinates {
		if math.IsNaN(column[row]) {
			gaps = append(gaps, j)
		}
	}
	return gaps
}

func completeRows(coordinates scm.Values) []int {
	return array.Where(coordinates.Rows(), func(i int) bool { return gapsIn(coordinates, i) == nil })
}

// A visitor is given, from several goroutines, the draws of each gap in a row
// and the log-density of the row's other coordinates.
type visitor func(row int, gaps []int, drawn [][]float64, logDensity float64)

// infer samples the gaps of every row that has any. Rows with equally many
// share a batch, wherever their gaps are.
func (m *Model) infer(ctx context.Context, data *table.Table, coordinates scm.Values, draws int, seed uint64, visit visitor) error {
	byCount := make([][]int, len(coordinates)+1)
	for row := range coordinates.Rows() {
		if count := len(gapsIn(coordinates, row)); count > 0 {
			byCount[count] = append(byCount[count], row)
		}
	}
	var tiles [][]int
	for _, rows := range byCount {
		tiles = slices.AppendSeq(tiles, slices.Chunk(rows, gapTile))
	}
	return parallel.For(ctx, len(tiles), func(k int) error {
		rows := tiles[k]
		err := m.inferTile(ctx, coordinates.Take(rows), draws, rand.New(rand.NewPCG(seed, uint64(k+1))), func(i int, gaps []int, drawn [][]float64, logDensity float64) {
			visit(rows[i], gaps, drawn, logDensity)
		})
		if implausible, ok := errors.AsType[posterior.ImplausibleError](err); ok {
			return scm.LocateError(scm.RowError{Row: implausible.Case, Err: err}, data, func(i int) int { return rows[i] })
		}
		return err
	})
}

func (m *Model) inferTile(ctx context.Context, known scm.Values, draws int, rng *rand.Rand, visit visitor) error {
	gaps := make([][]int, known.Rows())
	for i := range gaps {
		gaps[i] = gapsIn(known, i)
	}
	var flowErr error
	// The sampler's prior is only a starting point, so the likelihood divides it out.
	likelihood := func(out []float64, points [][]float64, owner []int) {
		x := known.Take(owner)
		for i, row := range owner {
			out[i] = 0
			for d, j := range gaps[row] {
				x[j][i] = m.Axes[j].at(points[d][i])
				out[i] += math.Log(reach*m.Axes[j].Spread) - normal.LogPDF(points[d][i])
			}
		}
		densities, err := m.Flow.LogDensity(ctx, x, nil)
		flowErr = cmp.Or(flowErr, err)
		for i, density := range densities {
			out[i] += density
		}
	}
	sample, err := posterior.Draw(ctx, likelihood, len(gaps), len(gaps[0]), draws, rng)
	if err = cmp.Or(flowErr, err); err != nil {
		return err
	}
	for i := range gaps {
		drawn := make([][]float64, len(gaps[i]))
		for d, j := range gaps[i] {
			for _, z := range sample.Points[d][i*draws:][:draws] {
				drawn[d] = append(drawn[d], m.Axes[j].at(z))
			}
		}
		visit(i, gaps[i], drawn, sample.LogEvidence[i])
	}
	return nil
}

func (a *axis) at(z float64) float64 { return a.Centre + reach*a.Spread*z }
