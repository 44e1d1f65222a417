package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/flows/lowrank"
)

const (
	sylvesterRank = 32 // at most, for the orthogonal basis
	reflections   = 8  // at most, for the Householder basis
)

var planar = lowRank("planar", "each layer bends the data across one plane", 32,
	func(s Spec, _ int, rng *rand.Rand) flows.Bijector {
		return lowrank.NewPlanar(s.Dim, s.Context, s.network(), rng)
	})

var radial = lowRank("radial", "each layer stretches the data around one point", 64,
	func(s Spec, _ int, rng *rand.Rand) flows.Bijector {
		return lowrank.NewRadial(s.Dim, s.Context, s.network(), rng)
	})

var (
	sylvesterOrthogonal = sylvester("orthogonal", "a basis made orthonormal by iteration", sylvesterRank,
		func(dim, _ int, rng *rand.Rand) lowrank.Basis { return lowrank.Orthogonal(dim, sylvesterRank, rng) })
	sylvesterHouseholder = sylvester("householder", "a basis of reflections", mostVariables,
		func(dim, _ int, rng *rand.Rand) lowrank.Basis {
			return lowrank.Householder(dim, min(dim, reflections), rng)
		})
	sylvesterTriangular = sylvester("triangular", "the data's own axes", mostVariables,
		func(dim, layer int, _ *rand.Rand) lowrank.Basis { return lowrank.Triangular(dim, layer) })
	sylvesterCayley = sylvester("cayley", "a basis from the Cayley map", mostVariables,
		func(dim, _ int, rng *rand.Rand) lowrank.Basis { return lowrank.Cayley(dim, rng) })
	sylvesterExponential = sylvester("exponential", "a basis from the matrix exponential", mostVariables,
		func(dim, _ int, rng *rand.Rand) lowrank.Basis { return lowrank.Exponential(dim, rng) })
)

var sylvesterGeneral = recipe{
	Kind: Kind{"sylvester-general", "low-rank", "autoregressive bends in a learned basis", Spec{Layers: 6, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.framed(func(int) flows.Bijector { return lowrank.NewGeneralised(s.Dim, s.Context, s.network(), rng) }, rng))
	},
	weights: func(s Spec) float64 { return s.maskedWeights() + s.squares() },
}

func sylvester(name, summary string, mostRank int, basis func(dim, layer int, rng *rand.Rand) lowrank.Basis) recipe {
	r := lowRank("sylvester-"+name, "several planar bends at once, in "+summary, 16,
		func(s Spec, layer int, rng *rand.Rand) flows.Bijector {
			return lowrank.NewSylvester(basis(s.Dim, layer, rng), s.Context, s.network(), rng)
		})
	r.weights = func(s Spec) float64 { return s.lowRankWeights(min(s.Dim, mostRank)) }
	return r
}

// lowRank makes a kind whose only networks are those of the context.
func lowRank(name, summary string, layers int, layer func(s Spec, i int, rng *rand.Rand) flows.Bijector) recipe {
	return recipe{
		Kind: Kind{name, "low-rank", summary, Spec{Layers: layers, Hidden: []int{16}}},
		build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
			return s.tuned(flows.Tuning{LearningRate: 0.02}, s.framed(func(i int) flows.Bijector { return layer(s, i, rng) }, rng))
		},
		weights: func(s Spec) float64 { return s.lowRankWeights(1) },
	}
}

// framed puts a chain between affine maps. Its layers move no point far, so
// without those the tails would keep the scale and the correlations of the noise.
func (s Spec) framed(layer func(i int) flows.Bijector, rng *rand.Rand) flows.Chain {
	given := elementwise.NewConditional(s.Dim, s.Context, elementwise.Affine{}, s.network(), rng)
	return flows.Chain{given, s.chain(layer), linear.NewPLU(s.Dim)}
}

func (s Spec) lowRankWeights(rank int) float64 {
	count := 2*float64(s.Dim*s.Dim) + 3*float64(s.Layers)*float64(s.Dim*rank)
	if s.Context > 0 {
		count += s.perceptrons(s.Context, 1)
	}
	return count
}

// squares counts the weights of a mixing in each layer.
func (s Spec) squares() float64 { return 2 * float64(s.Layers) * float64(s.Dim*s.Dim) }
