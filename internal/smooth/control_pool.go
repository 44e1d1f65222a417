package smooth

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/simd"
)

// A pooling compares the noise of an experiment's rows with that of the others.
// Both have one distribution, and a wrong location would change its size in the
// others, where the causes go with the noise. So they tell more than their means do.
type pooling struct {
	// shares average over the other rows, and over the experiment's.
	shares [2][]float64
	noise  []float64
	// moves[d] is how far each row's noise falls along direction d of the posterior.
	moves [][]float64
}

// pool updates the location's posterior with what the two sizes tell.
func (m *Model) pool(s sample, noise []float64, set []bool) {
	p := pooling{noise: m.standardised(s, noise)}
	inverseRows := 0.0
	for group := range p.shares {
		shares := make([]float64, len(set))
		for i := range shares {
			if set[i] == (group == 1) {
				shares[i] = s.weights[i]
			}
		}
		inverseRows += 1 / floats.Sum(shares)
		floats.Scale(1/floats.Sum(shares), shares)
		p.shares[group] = shares
	}
	centre := s.evaluate(m.Location)
	for d := range directions {
		unit := make([]float64, directions)
		unit[d] = 1
		move := s.evaluate(m.Location.shifted(unit))
		p.moves = append(p.moves, m.standardised(s, floats.SubTo(move, move, centre)))
	}
	direction := p.steepest()
	if direction == nil {
		return
	}
	mean, sd := p.along(direction, inverseRows)
	m.Location = m.Location.shifted(floats.ScaleTo(make([]float64, directions), mean, direction))
	m.Location.narrow(direction, min(sd, 1))
}

// moment is the mean of a·b in one group.
func (p pooling) moment(group int, a, b []float64) float64 {
	return floats.Dot(floats.MulTo(make([]float64, len(a)), a, b), p.shares[group])
}

// steepest returns the unit direction that most changes the ratio of the sizes, or nil if none does.
func (p pooling) steepest() []float64 {
	direction := make([]float64, directions)
	for group, sign := range []float64{1, -1} {
		size := p.moment(group, p.noise, p.noise)
		for d, move := range p.moves {
			direction[d] += sign * p.moment(group, p.noise, move) / size
		}
	}
	length := floats.Norm(direction, 2)
	if !(length > 0) {
		return nil
	}
	floats.Scale(1/length, direction)
	return direction
}

// along returns the posterior of the distance along a direction. Its likelihood
// has heavy tails, so sizes that differ for another reason are all but ignored.
func (p pooling) along(direction []float64, inverseRows float64) (mean, sd float64) {
	const freedom, reach, points = 4, 5, 201
	move, fitted := make([]float64, len(p.noise)), 0.0
	for d, step := range direction {
		simd.Axpy(move, step, p.moves[d])
		fitted += p.moment(1, p.moves[d], p.moves[d]) // What the fit has taken out of the experiment's noise.
	}
	squares := floats.MulTo(make([]float64, len(move)), p.noise, p.noise)
	size, variance := stat.PopMeanVariance(squares, p.shares[0])
	doubt := max(variance/(size*size), 2) * inverseRows

	var quadratics [2][3]float64
	for group := range quadratics {
		quadratics[group] = [3]float64{p.moment(group, p.noise, p.noise), -2 * p.moment(group, p.noise, move), p.moment(group, move, move)}
	}
	quadratics[1][0] += fitted - quadratics[1][2]
	sizeAt := func(q [3]float64, t float64) float64 { return max(q[0]+t*(q[1]+t*q[2]), leastScale) }
	grid, chances := floats.Span(make([]float64, points), -reach, reach), make([]float64, points)
	for k, t := range grid {
		gap := math.Log(sizeAt(quadratics[1], t) / sizeAt(quadratics[0], t))
		chances[k] = math.Exp(-t*t/2) * math.Pow(1+gap*gap/(freedom*doubt), -(freedom+1.0)/2)
	}
	return stat.PopMeanStdDev(grid, chances)
}

// narrow multiplies the posterior's spread along a unit direction.
func (p *Predictor) narrow(direction []float64, factor float64) {
	for _, t := range p.Terms {
		for k, spread := range t.Spread {
			narrowed, along := make([]float32, directions), 0.0
			for d, step := range spread {
				narrowed[d], along = step, along+float64(step)*direction[d]
			}
			for d := range narrowed {
				narrowed[d] += float32((factor - 1) * along * direction[d])
			}
			t.Spread[k] = narrowed
		}
	}
}
