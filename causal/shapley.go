package causal

import (
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
)

// shapleyWalks is how many orders of the players are averaged. They come in
// pairs, one the reverse of the other, which is exact for pairwise interactions.
const shapleyWalks = 256

// A game has the noises as players. Each walk starts from a typical unit and
// swaps in a row's own noises one at a time, crediting each with what it changes.
type game struct {
	model   *scm.Model
	outcome int
	lineage []int         // the outcome and its ancestors, in causal order
	players []int         // those of them that have noise
	typical [][][]float64 // by variable, noise and walk
	orders  [][]int       // by walk: indices into players
}

func newGame(model *scm.Model, outcome string, rng *rand.Rand) (*game, error) {
	j, ancestors, err := explainable(model, outcome)
	if err != nil {
		return nil, err
	}
	g := &game{model: model, outcome: j, typical: make([][][]float64, len(model.Nodes()))}
	for j, n := range model.Nodes() {
		if !slices.Contains(ancestors, n.Name) {
			continue
		}
		g.lineage = append(g.lineage, j)
		if n.Mechanism.Noises() > 0 {
			g.players = append(g.players, j)
		}
		for range n.Mechanism.Noises() {
			g.typical[j] = append(g.typical[j], slices.Repeat(evenNoise(shapleyWalks/2, rng), 2))
		}
	}
	g.orders = make([][]int, shapleyWalks)
	for k := range shapleyWalks / 2 {
		g.orders[k] = rng.Perm(len(g.players))
		g.orders[k+shapleyWalks/2] = slices.Clone(g.orders[k])
		slices.Reverse(g.orders[k])
	}
	return g, nil
}

// evenNoise is n evenly spaced quantiles in random order. Every row shares
// them, so a chance lean to one side would bias all rows alike.
func evenNoise(n int, rng *rand.Rand) []float64 {
	noise := make([]float64, n)
	for k, rank := range rng.Perm(n) {
		noise[k] = normal.Quantile((float64(rank) + 0.5) / float64(n))
	}
	return noise
}

func (g *game) expected() float64 {
	return meanOf(g.play(g.model.Unknown(shapleyWalks), g.typical))
}

// play returns the outcomes that the noise produces, using values as scratch.
func (g *game) play(values scm.Values, noise [][][]float64) []float64 {
	for _, j := range g.lineage {
		g.model.Given(j, values).Generate(values[j], noise[j])
	}
	return slices.Clone(values[g.outcome])
}

// shapley returns each row's contributions, given a world with one unit for each row and walk.
func (g *game) shapley(world *scm.World) [][]float64 {
	units := world.Values.Rows()
	noise := make([][][]float64, len(g.typical))
	for j, typical := range g.typical {
		for _, column := range typical {
			noise[j] = append(noise[j], slices.Repeat(column, units/shapleyWalks))
		}
	}
	contributions := make([][]float64, units/shapleyWalks)
	for row := range contributions {
		contributions[row] = make([]float64, len(g.players))
	}
	scratch := g.model.Unknown(units)
	before := g.play(scratch, noise)
	for step := range g.players {
		for unit := range units {
			j := g.players[g.orders[unit%shapleyWalks][step]]
			for k, own := range world.Noise(j) {
				noise[j][k][unit] = own[unit]
			}
		}
		after := g.play(scratch, noise)
		for unit := range units {
			contributions[unit/shapleyWalks][g.orders[unit%shapleyWalks][step]] += (after[unit] - before[unit]) / shapleyWalks
		}
		before = after
	}
	return contributions
}
