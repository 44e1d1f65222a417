package smooth

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/logspline"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Model is the equation
//
//	warp((link(y) - Centre) / Unit) = Location(x) + exp(LogScale(x))·e
//
// in which e has the density Noise. It never changes once made. It is saved
// with encoding/json, and must pass [Model.Validate] after loading.
type Model struct {
	Response
	Location *Predictor `json:"location"`
	LogScale *Predictor `json:"log_scale"`
	// ScaleLimits, if set, hold LogScale near the values that it took in the data.
	ScaleLimits *[2]float64        `json:"log_scale_limits,omitempty"`
	Noise       *logspline.Density `json:"noise"`
	// Rows is the effective number of rows behind the fit.
	Rows float64 `json:"rows"`
	// Rival, if set, takes the model's place in some redraws.
	Rival *rival `json:"rival,omitempty"`

	once  sync.Once
	nodes []node
}

// A Response is the increasing map from a variable to the scale on which it is modelled.
type Response struct {
	Link   Link    `json:"link,omitzero"`
	Centre float64 `json:"centre"`
	Unit   float64 `json:"unit"`
	Warp   *warp   `json:"warp,omitempty"`
}

// Apply sets h to the map of y and, unless logSlope is nil, sets that to the
// logarithm of the map's derivative.
func (r *Response) Apply(h, logSlope, y []float64) {
	simd.Fill(logSlope, -math.Log(r.Unit))
	r.Link.apply(h, logSlope, y)
	for i, u := range h {
		h[i] = (u - r.Centre) / r.Unit
	}
	if r.Warp != nil {
		r.Warp.apply(h, logSlope)
	}
}

// Invert undoes [Response.Apply] in place.
func (r *Response) Invert(h []float64) {
	if r.Warp != nil {
		r.Warp.invert(h)
	}
	simd.ScaleShift(h, h, r.Unit, r.Centre)
	r.Link.invert(h)
}

// Validate checks a loaded response, and makes it ready for use.
func (r *Response) Validate() error {
	if !(r.Unit > 0) {
		return errors.New("a response needs a positive unit")
	}
	if r.Warp != nil {
		if err := r.Warp.validate(); err != nil {
			return err
		}
		r.Warp.prepare()
	}
	return r.Link.validate()
}

// Validate checks a loaded model as [Predictor.Validate] does, and makes it ready for use.
func (m *Model) Validate(levels []int) error {
	if m == nil || m.Noise == nil || !(m.Rows > 0) {
		return errors.New("an equation needs its noise and its number of rows")
	}
	return errors.Join(m.Response.Validate(), m.Location.Validate(levels), m.LogScale.Validate(levels), m.Rival.validate(levels))
}

// String describes the model in a few words.
func (m *Model) String() string {
	var parts []string
	if location := m.Location.String(); location != "constant" {
		parts = append(parts, location)
	}
	if m.Warp != nil {
		parts = append(parts, "on a learned scale")
	} else if link := m.Link.String(); link != "identity" {
		parts = append(parts, "on the "+link+" scale")
	}
	noise := "learned"
	if m.Noise.Gaussian() {
		noise = "normal"
	}
	if m.Location.Constant() && m.LogScale.Constant() {
		return strings.Join(append([]string{noise, "distribution"}, parts...), " ")
	}
	parts = append(parts, "with", noise, "noise")
	if !m.LogScale.Constant() {
		parts = append(parts, "of varying size")
	}
	return strings.Join(parts, " ")
}

// Redraw returns a draw from the posterior of the model. A warp and a varying
// scale were fitted jointly with the location, so they move with it.
func (m *Model) Redraw(rng *rand.Rand) *Model {
	if m.Rival != nil && rng.Float64() < m.Rival.Chance {
		return m.Rival.Model.Redraw(rng)
	}
	shift := randomShift(rng)
	drawn := &Model{Response: m.Response, Location: m.Location.shifted(shift), ScaleLimits: m.ScaleLimits, Noise: m.redrawNoise(rng), Rows: m.Rows}
	drawn.LogScale = m.LogScale.shifted(shift)
	if m.LogScale.Constant() {
		drawn.LogScale = m.LogScale.Redraw(rng)
	}
	if m.Warp != nil {
		w := *m.Warp
		w.weights = w.shifted(shift)
		w.prepare()
		drawn.Warp = &w
	}
	return drawn
}

// redrawNoise refits the noise to a sample of itself. The sample keeps the
// noise's mean and variance, whose uncertainty the predictors carry.
func (m *Model) redrawNoise(rng *rand.Rand) *logspline.Density {
	const certain = 20_000 // rows, beyond which a shape hardly moves
	if m.Noise.Gaussian() || m.Rows > certain {
		return m.Noise
	}
	sample, grid := make([]float64, int(m.Rows)), make([]float64, int(m.Rows))
	for i := range sample {
		sample[i], grid[i] = rng.NormFloat64(), normal.Quantile((float64(i)+0.5)/float64(len(grid)))
	}
	m.Noise.FromNormal(sample, sample)
	m.Noise.FromNormal(grid, grid)
	mean, sd := stat.MeanStdDev(grid, nil)
	drawnMean, drawnSD := stat.MeanStdDev(sample, nil)
	simd.ScaleShift(sample, sample, sd/drawnSD, mean-drawnMean*sd/drawnSD)
	estimate, err := logspline.Fit(sample, nil)
	if err != nil {
		return m.Noise // only a sample with no spread is refused, and it has no shape to vary
	}
	return estimate.Density
}

// A Batch is a model at the inputs of some rows.
type Batch struct {
	model *Model
	// Location and Scale are on the scale of the model's Response.
	Location, Scale []float64
}

// logScaleLimit keeps a scale finite, whatever a step or a file says.
const logScaleLimit = 25

// Given evaluates the model's predictors at the rows of the columns.
func (m *Model) Given(columns [][]float64, rows int) Batch {
	both := make([]float64, 2*rows)
	b := Batch{m, both[:rows], both[rows:]}
	m.Location.Eval(b.Location, columns)
	m.LogScale.Eval(b.Scale, columns)
	if m.ScaleLimits != nil {
		simd.Clamp(b.Scale, b.Scale, m.ScaleLimits[0], m.ScaleLimits[1])
	}
	exponentiate(b.Scale, b.Scale, 1)
	return b
}

func exponentiate(out, logScale []float64, sign float64) {
	simd.ScaleShift(out, logScale, sign, 0)
	simd.Clamp(out, out, -logScaleLimit, logScaleLimit)
	simd.Exp(out, out)
}

// FromResidual turns each e into the value that it produces, in place.
func (b Batch) FromResidual(e []float64) {
	simd.MulAdd(e, e, b.Scale, b.Location)
	b.model.Invert(e)
}

// ToResidual sets e to the residual of each y and, unless logSlope is nil, sets
// that to the logarithm of the residual's derivative.
func (b Batch) ToResidual(e, logSlope, y []float64) {
	b.model.Apply(e, logSlope, y)
	simd.Sub(e, e, b.Location)
	simd.Div(e, e, b.Scale)
	if logSlope != nil {
		logs := make([]float64, len(e))
		simd.Log(logs, b.Scale)
		simd.Sub(logSlope, logSlope, logs)
	}
}

// FromNormal sets y to the values that standard normal noises produce.
func (b Batch) FromNormal(y, z []float64) {
	b.model.Noise.FromNormal(y, z)
	b.FromResidual(y)
}

// ToNormal sets z to the standard normal noise behind each y.
func (b Batch) ToNormal(z, y []float64) {
	b.ToResidual(z, nil, y)
	b.model.Noise.ToNormal(z, z)
}

// LogDensity sets out to the log-density of each y in its own units.
func (b Batch) LogDensity(out, y []float64) {
	e := make([]float64, len(y))
	b.ToResidual(e, out, y)
	b.model.Noise.LogDensity(e, e)
	simd.Add(out, out, e)
	if b.model.Link.Floor == nil {
		return
	}
	floor, ceiling := b.model.Link.limits()
	for i, v := range y {
		if v <= floor || v >= ceiling {
			out[i] = math.Inf(-1)
		}
	}
}

// Mean sets out to the expected value in each row.
func (b Batch) Mean(out []float64) {
	m := b.model
	m.once.Do(func() { m.nodes = quadrature(m) })
	clear(out)
	values := make([]float64, len(out))
	for _, n := range m.nodes {
		simd.Fill(values, n.at)
		b.FromResidual(values)
		simd.Axpy(out, n.weight, values)
	}
}

type node struct{ at, weight float64 }

// quadrature cuts the noise into slices, and returns the mean and the mass of
// each. One slice is enough for a linear response.
func quadrature(m *Model) []node {
	const fine, reach = 2048, 5.0
	count := 64
	if m.Warp == nil && m.Link.Floor == nil {
		count = 1
	}
	z := make([]float64, fine)
	for k := range z {
		z[k] = reach * (2*float64(k) + 1 - fine) / fine
	}
	e, nodes, total := slices.Clone(z), make([]node, count), 0.0
	m.Noise.FromNormal(e, z)
	for k := range z {
		n, mass := &nodes[k*count/fine], math.Exp(-z[k]*z[k]/2)
		n.at, n.weight, total = n.at+mass*e[k], n.weight+mass, total+mass
	}
	for k, n := range nodes {
		nodes[k] = node{n.at / n.weight, n.weight / total}
	}
	return nodes
}
