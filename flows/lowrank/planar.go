package lowrank

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Planar is y = x + u·tanh(wᵀx + b), which moves the two sides of a plane
// opposite ways (Rezende and Mohamed, 2015). All of u, w and b may depend on the context.
type Planar struct{ coefficients *nn.Coefficients }

// NewPlanar returns the identity, with a random plane.
func NewPlanar(dim, context int, network nn.Options, rng *rand.Rand) *Planar {
	start := slices.Concat(make([]float64, dim), nn.Normals(dim, 1/math.Sqrt(float64(dim)), rng), nn.Normals(1, 1, rng))
	return &Planar{nn.NewCoefficients(start, context, network, rng)}
}

// parts returns u, w and the bend that the layer applies to wᵀx.
func (p *Planar) parts(x, context *ad.Tensor) (u, w *ad.Tensor, across bend) {
	theta, dim := p.coefficients.Given(x.Tape(), context), x.Rows()
	u, w = theta.Slice(0, dim), theta.Slice(dim, 2*dim)
	// Move u along w until wᵀu is above -1, or the map would fold.
	raw := dot(w, u)
	u = u.Add(w.Mul(boundedGain(raw).Sub(raw).Div(dot(w, w).Shift(1e-12))))
	return u, w, bend{dot(w, u), x.Tape().Full(1, 1, 1), theta.Row(2 * dim)}
}

func dot(a, b *ad.Tensor) *ad.Tensor { return a.Mul(b).SumRows() }

// Forward implements flows.Bijector.
func (p *Planar) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	u, w, across := p.parts(x, context)
	step := across.step(dot(w, x))
	return x.Add(u.Mul(step)), across.slope(step).Log(), nil
}

// Inverse implements flows.Bijector.
func (p *Planar) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	u, w, across := p.parts(y, context)
	projection, err := across.solve(dot(w, y))
	if err != nil {
		return nil, nil, err
	}
	step := across.step(projection)
	return y.Sub(u.Mul(step)), across.slope(step).Log().Neg(), nil
}

// Params implements flows.Bijector.
func (p *Planar) Params() []*ad.Param { return p.coefficients.Params() }
