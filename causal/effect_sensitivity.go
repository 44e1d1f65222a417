package causal

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	// correlationSteps cuts the range from zero to one.
	correlationSteps = 20
	sensitivityRows  = 2048
)

// sensitivity joins the two noises by a normal copula. If the outcome's noise
// has correlation ρ with the treatment's, then among rows at t it has a mean of
// ρ times that of the treatment's noise there, and a smaller spread. The
// regression took both for the treatment's doing, and undoing them shifts the
// effect. That is exact for a continuous treatment, and to two moments for a discrete one.
func (s *study) sensitivity(assignment mechanism.Conditional, outcome mechanism.Mechanism, effect Estimate) *Sensitivity {
	all := s.everyone().shares
	rows := thinned(array.Where(len(all), func(i int) bool { return all[i] > 0 }), sensitivityRows)
	shares, n := normalised(array.Pick(all, rows)), len(rows)
	noise := stratified(drawsFor(n, quantileDraws), n, rand.New(rand.NewPCG(s.Seed, noiseStream)))
	behind := func(values []float64) func(rho float64, k int) (mean, sd float64) {
		mean, variance := noiseBehind(assignment, values)
		return func(rho float64, k int) (float64, float64) {
			return rho * mean[rows[k]], math.Sqrt(1 - rho*rho*(1-variance[rows[k]]))
		}
	}
	own := behind(s.treatment.Data)
	meanAt := func(t float64) func(rho float64) float64 {
		parents := append([][]float64{constant(t, n)}, valuesOf(pickColumns(s.covariates, rows))...)
		generate := withStraightTails(outcome.Given(parents, n), s.outcome.Variable, n)
		there := behind(constant(t, len(s.rows)))
		y, u := make([]float64, n), make([]float64, n)
		return func(rho float64) (total float64) {
			for _, draw := range noise {
				for k, z := range draw {
					mean, sd := own(rho, k)
					shift, spread := there(rho, k)
					u[k] = (mean + sd*z - shift) / spread
				}
				generate(y, u)
				total += floats.Dot(y, shares)
			}
			return total / float64(len(noise))
		}
	}
	from, to := meanAt(s.from), meanAt(s.to)
	unconfounded := to(0) - from(0)
	// With two levels, a positive correlation is one with getting To, whichever sorts first.
	toward := 1 - 2*array.Indicator(len(s.treatment.Values) == 2 && s.to < s.from)
	result := new(Sensitivity)
	for step := 1 - correlationSteps; step < correlationSteps; step++ {
		rho := float64(step) / correlationSteps
		shift := to(toward*rho) - from(toward*rho) - unconfounded
		// The shift is a ratio of two estimated spreads, and as uncertain as they are.
		widening := math.Sqrt(1 + shift*shift/floats.Sum(s.weights)/max(effect.SE*effect.SE, math.SmallestNonzeroFloat64))
		value := effect.Value + shift
		result.Trace = append(result.Trace, Confounded{rho, Estimate{
			value, value + widening*(effect.Low-effect.Value), value + widening*(effect.High-effect.Value), widening * effect.SE,
		}})
	}
	return result
}

// withStraightTails returns a mechanism's map from noise to value, continued as a
// line beyond the usual noises. A strong correlation asks for noises that no row
// had, where a fitted tail is a guess and may be a wild one.
func withStraightTails(given mechanism.Conditional, v mechanism.Variable, rows int) func(y, noise []float64) {
	const usual = 2
	if v.Values != nil {
		return func(y, noise []float64) { given.Generate(y, [][]float64{noise}) }
	}
	low, high, held := make([]float64, rows), make([]float64, rows), make([]float64, rows)
	given.Generate(low, [][]float64{constant(-usual, rows)})
	given.Generate(high, [][]float64{constant(usual, rows)})
	floor, ceiling := 0.0, math.Inf(1)
	switch v.Type {
	case mechanism.Continuous:
		floor = math.Inf(-1)
	case mechanism.Bounded:
		floor, ceiling = v.Low, v.High
	default:
	}
	return func(y, noise []float64) {
		simd.Clamp(held, noise, -usual, usual)
		given.Generate(y, [][]float64{held})
		for i, z := range noise {
			y[i] = confine(y[i]+(z-held[i])*(high[i]-low[i])/(2*usual), floor, ceiling)
		}
	}
}

// locate finds the correlations that matter on the finished trace.
func (x *Sensitivity) locate() {
	x.Vanishes = x.crossing(func(e Estimate) float64 { return e.Value })
	switch found := x.Trace[len(x.Trace)/2]; {
	case found.Low > 0:
		x.Doubtful = x.crossing(func(e Estimate) float64 { return e.Low })
	case found.High < 0:
		x.Doubtful = x.crossing(func(e Estimate) float64 { return e.High })
	}
}

// crossing returns the correlation nearest to none at which a part of the estimate is zero.
func (x *Sensitivity) crossing(part func(Estimate) float64) float64 {
	// In a linear model the bias is proportional to this.
	straightened := func(c Confounded) float64 { return math.Tan(math.Asin(c.Correlation)) }
	nearest := math.NaN()
	for k, b := range x.Trace[1:] {
		a := x.Trace[k]
		if before, after := part(a.Estimate), part(b.Estimate); before*after <= 0 && before != after {
			rho := math.Sin(math.Atan(straightened(a) + (straightened(b)-straightened(a))*before/(before-after)))
			if !(math.Abs(nearest) <= math.Abs(rho)) {
				nearest = rho
			}
		}
	}
	return nearest
}
