package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/spline"
)

const (
	splineBound = 4 // in standard deviations
	blobs       = 8
)

var splineSizes = Spec{Layers: 4, Hidden: []int{32, 32}, Bins: 8}

var (
	linearSpline         = splineCoupling("spline-linear", "piecewise-linear couplings", Spec{Layers: 6, Hidden: []int{32, 32}, Bins: 24}, spline.Linear)
	cubicSpline          = splineCoupling("spline-cubic", "monotone cubic couplings", splineSizes, spline.Cubic)
	linearRationalSpline = splineCoupling("spline-linear-rational", "linear-rational couplings", splineSizes, spline.LinearRational)
	nsfCoupling          = splineCoupling("nsf-coupling", "neural spline flow: rational-quadratic couplings", splineSizes, spline.RationalQuadratic)
)

var nsf = recipe{
	Kind: Kind{"nsf", "spline", "neural spline flow: autoregressive, rational-quadratic", Spec{Layers: 3, Hidden: []int{32, 32}, Bins: 8}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.autoregressions(s.spline(spline.RationalQuadratic), rng))
	},
	weights: Spec.maskedWeights,
}

var quadraticSpline = recipe{
	Kind: Kind{"spline-quadratic", "spline", "piecewise-quadratic couplings with one-blob encoding", splineSizes},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		network := s.network()
		network.OneBlob = blobs
		return s.flow(s.chain(func(i int) flows.Bijector {
			return coupling.New(coupling.Alternating(s.Dim, i), s.Context, s.spline(spline.Quadratic), network, rng)
		}))
	},
	weights: func(s Spec) float64 { return s.perceptrons(blobs*(s.Dim+s.Context), 1) },
}

func splineCoupling(name, summary string, sizes Spec, family func(int, float64) *spline.Spline) recipe {
	return recipe{
		Kind:  Kind{name, "spline", summary, sizes},
		build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) { return s.flow(s.couplings(s.spline(family), rng)) },
	}
}

// spline puts an affine map first, which brings any location and scale within the spline's bounds.
func (s Spec) spline(family func(int, float64) *spline.Spline) flows.Transformer {
	return flows.Stack{elementwise.Affine{}, family(s.Bins, splineBound)}
}
