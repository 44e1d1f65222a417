package smooth

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/logspline"
	"github.com/causalflow/causalflow/internal/normal"
)

const (
	lossPoints = 257
	logRoot2Pi = 0.9189385332046727
)

// A loss is a noise's log-density in a form fit for Newton's method: a cubic
// spline on a regular grid, with tails that fall as a power. Nil is the standard normal.
type loss struct {
	centre, step float64
	pieces       [lossPoints - 3][4]float64 // polynomials in the position within a step
	expected     information
}

// information is Fisher's, about the location and the logarithm of the scale.
type information struct{ location, scale, cross float64 }

// newLoss takes a density's values at centre + step·(k - lossPoints/2).
func newLoss(centre, step float64, density []float64) *loss {
	l := &loss{centre: centre, step: step}
	logs := make([]float64, lossPoints)
	for k := range logs {
		logs[k] = math.Log(density[k])
	}
	for k := range l.pieces {
		a, b, c, d := logs[k], logs[k+1], logs[k+2], logs[k+3]
		l.pieces[k] = [4]float64{(a + 4*b + c) / 6, (c - a) / 2, (a - 2*b + c) / 2, (d-a)/6 + (b-c)/2}
		e, slope := centre+step*float64(k+1-lossPoints/2), l.pieces[k][1]/step
		l.expected.cross += step * density[k+1] * slope * (e*slope + 1)
		l.expected.location += step * density[k+1] * slope * slope
		l.expected.scale += step * density[k+1] * (e*slope + 1) * (e*slope + 1)
	}
	return l
}

// at returns the log-density and its first two derivatives.
func (l *loss) at(e float64) (value, slope, bend float64) {
	const reach = lossPoints/2 - 1
	over := 1 / l.step
	position := (e - l.centre) * over
	if !(math.Abs(position) < reach) {
		edge, _, _ := l.at(l.centre + math.Copysign(reach-1e-6, position)*l.step)
		const power = 3
		return edge - power*math.Log(math.Abs(position)/reach), -power / (e - l.centre), 0
	}
	position += reach
	k := min(int(position), len(l.pieces)-1)
	t, p := position-float64(k), &l.pieces[k]
	return p[0] + t*(p[1]+t*(p[2]+t*p[3])), (p[1] + t*(2*p[2]+3*t*p[3])) * over, (2*p[2] + 6*t*p[3]) * over * over
}

// studentLosses are Student's t with ever heavier tails. Each is scaled so that
// the best scale for a sample changes little from one to the next.
var studentLosses = sync.OnceValue(func() []*loss {
	const step = 0.125
	losses := []*loss{nil}
	for _, freedom := range []float64{16, 8, 4.5, 2.5} {
		density := make([]float64, lossPoints)
		width := 1 - 0.7/freedom
		top, _ := math.Lgamma((freedom + 1) / 2)
		bottom, _ := math.Lgamma(freedom / 2)
		for k := range density {
			t := step * float64(k-lossPoints/2) / width
			density[k] = math.Exp(top-bottom-(freedom+1)/2*math.Log1p(t*t/freedom)) / (width * math.Sqrt(freedom*math.Pi))
		}
		losses = append(losses, newLoss(0, step, density))
	}
	return losses
})

// learnedLoss blurs a density learned from the given number of residuals. A
// sharper edge than they can place would trap the fit where it stands, and a
// trace of heavy tails keeps an outlier from dragging it.
func learnedLoss(d *logspline.Density, rows float64) *loss {
	if d.Gaussian() {
		return nil
	}
	marks := []float64{-1, 0, 1}
	d.FromNormal(marks, marks)
	centre, unit := marks[1], (marks[2]-marks[0])/2
	const step = 0.05
	below := make([]float64, lossPoints+1)
	floats.Span(below, centre-unit*step*lossPoints/2, centre+unit*step*lossPoints/2)
	d.ToNormal(below, below)
	for k, z := range below {
		below[k] = normal.CDF(z)
	}
	blur := max(1.2/math.Cbrt(rows)/step, 0.8)
	kernel := make([]float64, 2*int(6*blur)+1)
	for k := range kernel {
		distance := float64(k-len(kernel)/2) / blur
		kernel[k] = math.Exp(-distance * distance / 2)
	}
	floats.Scale(1/(floats.Sum(kernel)*unit*step), kernel)
	density := make([]float64, lossPoints+len(kernel))
	for k := range lossPoints {
		floats.AddScaled(density[k:][:len(kernel)], max(below[k+1]-below[k], 0), kernel)
	}
	density = density[len(kernel)/2:][:lossPoints]
	for k := range density {
		t := step * float64(k-lossPoints/2)
		density[k] += 0.3 / (rows * unit * (1 + t*t) * (1 + t*t))
	}
	return newLoss(centre, unit*step, density)
}

// sum returns the weighted log-likelihood of the noises e. It sets slope to the
// derivative of each one's log-density, and bend to the second derivative.
func (l *loss) sum(e, weights, slope, bend []float64) (sum float64) {
	if l == nil {
		for i, v := range e {
			sum -= weights[i] * (v*v/2 + logRoot2Pi)
			slope[i], bend[i] = -v, -1
		}
		return sum
	}
	for i, v := range e {
		var value float64
		value, slope[i], bend[i] = l.at(v)
		sum += weights[i] * value
	}
	return sum
}

func (l *loss) information() information {
	if l == nil {
		return information{location: 1, scale: 2}
	}
	return l.expected
}
