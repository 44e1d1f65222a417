package causal

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
)

// With 199 draws, a 200th falls below the 5th least or above the 5th greatest
// exactly one time in twenty.
const (
	intervalDraws = 199
	intervalRank  = 5
)

func redraw(ctx context.Context, model *scm.Model, seed uint64) ([]*scm.Model, error) {
	redrawn := make([]*scm.Model, intervalDraws)
	return redrawn, parallel.For(ctx, len(redrawn), func(k int) error {
		redrawn[k] = model.Redraw(rand.New(rand.NewPCG(^seed, uint64(k))))
		return nil
	})
}

// addLimits answers the batch again under each redrawn model, each time from
// another of its abduced draws, so that the spread holds both uncertainties.
func (ch *chunk) addLimits(ctx context.Context, b *batch, world *scm.World, actions []scm.Action, t *tally) error {
	outcomes := make([]scm.Values, len(ch.redrawn))
	units := make([]int, len(b.rows))
	for k, model := range ch.redrawn {
		for i := range units {
			units[i] = i*b.draws + k%b.draws
		}
		seen := world.Under(model, units)
		after, err := seen.Predict(actions...)
		if err != nil {
			return err
		}
		for a, j := range ch.affected {
			t.variables[a].redrawn[k] += floats.Sum(after[j]) - floats.Sum(seen.Values[j])
		}
		outcomes[k] = after
	}
	draws := make([]float64, len(outcomes))
	for _, column := range ch.sheet.columns {
		if column.low == nil {
			continue
		}
		for i, row := range b.rows {
			for k, after := range outcomes {
				draws[k] = after[column.index][i]
			}
			column.low[row], column.high[row] = limits(draws)
		}
	}
	return ctx.Err()
}

// limits sorts intervalDraws draws and returns the ends of their 95% interval.
func limits(draws []float64) (low, high float64) {
	slices.Sort(draws)
	return draws[intervalRank-1], draws[len(draws)-intervalRank]
}
