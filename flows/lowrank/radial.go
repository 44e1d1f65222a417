package lowrank

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Radial is y = x + β(x-c)/(α+‖x-c‖), which pushes the data away from a
// centre or draws them in (Rezende and Mohamed, 2015). All of c, α and β may
// depend on the context.
type Radial struct{ coefficients *nn.Coefficients }

// NewRadial returns the identity, with a random centre.
func NewRadial(dim, context int, network nn.Options, rng *rand.Rand) *Radial {
	return &Radial{nn.NewCoefficients(append(nn.Normals(dim, 1, rng), 0, 0), context, network, rng)}
}

// parts keeps α positive and β above -α.
func (l *Radial) parts(x, context *ad.Tensor) (centre, alpha, beta *ad.Tensor) {
	theta, dim := l.coefficients.Given(x.Tape(), context), x.Rows()
	alpha = positive(theta.Row(dim))
	return theta.Slice(0, dim), alpha, positive(theta.Row(dim + 1)).Sub(alpha)
}

// Forward implements flows.Bijector.
func (l *Radial) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	centre, alpha, beta := l.parts(x, context)
	ray := x.Sub(centre)
	factor, logDet := stretch(length(ray), alpha, beta, x.Rows())
	return ray.Mul(factor).Add(centre), logDet, nil
}

// Inverse implements flows.Bijector. The radius r solves r² - m·r - αρ = 0, where ρ is its image.
func (l *Radial) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	centre, alpha, beta := l.parts(y, context)
	ray := y.Sub(centre)
	rho := length(ray)
	m, product := rho.Sub(alpha).Sub(beta), rho.Mul(alpha)
	larger := m.Square().Add(product.Scale(4)).Sqrt().Add(m.Abs()).Scale(0.5) // of the roots' sizes, which does not cancel
	factor, logDet := stretch(ad.Where(m.Neg(), product.Div(larger), larger), alpha, beta, y.Rows())
	return ray.Div(factor).Add(centre), logDet.Neg(), nil
}

// length has a finite slope even at zero.
func length(x *ad.Tensor) *ad.Tensor { return dot(x, x).Shift(1e-30).Sqrt() }

// stretch returns the factor by which the layer lengthens a radius, and the log-determinant there.
func stretch(radius, alpha, beta *ad.Tensor, dim int) (factor, logDet *ad.Tensor) {
	distance := radius.Add(alpha)
	growth := beta.Div(distance)
	factor = growth.Shift(1)
	return factor, factor.Log().Scale(float64(dim - 1)).Add(growth.Mul(alpha).Div(distance).Shift(1).Log())
}

// Params implements flows.Bijector.
func (l *Radial) Params() []*ad.Param { return l.coefficients.Params() }
