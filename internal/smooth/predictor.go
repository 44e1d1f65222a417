package smooth

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	// directions is the number of independent deviations that stand for a posterior.
	directions = 32
	tileRows   = 256
	// mostEntries bounds the tables of a predictor, and so the memory that a file can claim.
	mostEntries = 1 << 23
)

// A Predictor is a fitted sum of terms. It never changes once made. It is saved
// with encoding/json, and must pass [Predictor.Validate] after loading.
type Predictor struct {
	Axes  []*axis `json:"axes,omitempty"`
	Terms []term  `json:"terms"`
	// Doubts are terms of zero that only a redraw moves.
	Doubts []term `json:"doubts,omitempty"`

	once         sync.Once
	locators     []locator
	inner, outer *surface
}

// A term is a weighted sum of products, each of one shape from every factor,
// the last factor's varying fastest. With no factors it is a constant.
type term struct {
	Factors []factor `json:"factors,omitempty"`
	// Inner terms add up to the index, an extra input whose axis comes last.
	Inner bool `json:"inner,omitempty"`
	weights
}

// A factor selects shapes of one input. Without any, it has one for each level.
type factor struct {
	Input  int   `json:"input"`
	Shapes []int `json:"shapes,omitempty"`
}

// weights are coefficients with their prior and their posterior.
type weights struct {
	Coefficients []float64 `json:"coefficients"`
	// Precisions are the inverse variances of the coefficients' normal priors.
	Precisions []float64 `json:"precisions"`
	// Spread[k] is how far coefficient k moves along each direction of the posterior.
	Spread [][]float32 `json:"spread,omitempty"`
}

func (w weights) shifted(shift []float64) weights {
	w.Coefficients = slices.Clone(w.Coefficients)
	for k, spread := range w.Spread {
		for d, step := range spread {
			w.Coefficients[k] += float64(step) * shift[d]
		}
	}
	return w
}

func (w weights) validate(width int) error {
	if len(w.Coefficients) != width || len(w.Precisions) != width || len(w.Spread) > width ||
		slices.ContainsFunc(w.Spread, func(s []float32) bool { return len(s) > directions }) ||
		slices.ContainsFunc(w.Precisions, func(p float64) bool { return !(p > 0) }) {
		return errors.New("a term needs one coefficient and one positive precision for each shape")
	}
	return nil
}

func (t *term) perLevel() bool { return len(t.Factors) == 1 && t.Factors[0].Shapes == nil }

// Eval sets out to the predictor's value in each row of the columns.
func (p *Predictor) Eval(out []float64, columns [][]float64) {
	p.once.Do(func() {
		for _, a := range p.Axes {
			p.locators = append(p.locators, a.locator())
		}
		p.inner, p.outer = newSurface(p.Axes, p.Terms, true), newSurface(p.Axes, p.Terms, false)
	})
	buffer := cellBuffers.Get().(*[]cell)
	defer cellBuffers.Put(buffer)
	size := min(tileRows, len(out))
	*buffer = slices.Grow((*buffer)[:0], size*len(p.Axes))
	cells := func(j int) []cell { return (*buffer)[j*size : (j+1)*size] }
	for from := 0; from < len(out); from += size {
		to := min(from+size, len(out))
		for j, column := range columns {
			if p.inner.reads[j] || p.outer.reads[j] {
				p.locators[j].locate(cells(j), column[from:to])
			}
		}
		if index := len(columns); index < len(p.Axes) {
			p.inner.eval(out[from:to], cells)
			p.locators[index].locate(cells(index), out[from:to])
		}
		p.outer.eval(out[from:to], cells)
	}
}

var cellBuffers = sync.Pool{New: func() any { return new([]cell) }}

// Redraw returns a draw from the posterior of the coefficients.
func (p *Predictor) Redraw(rng *rand.Rand) *Predictor { return p.shifted(randomShift(rng)) }

func randomShift(rng *rand.Rand) []float64 {
	shift := make([]float64, directions)
	for d := range shift {
		shift[d] = rng.NormFloat64()
	}
	return shift
}

func (p *Predictor) shifted(shift []float64) *Predictor {
	drawn := &Predictor{Axes: p.Axes}
	for _, t := range slices.Concat(p.Terms, p.Doubts) {
		drawn.Terms = append(drawn.Terms, term{t.Factors, t.Inner, t.shifted(shift)})
	}
	return drawn
}

// Constant reports whether the predictor ignores its inputs.
func (p *Predictor) Constant() bool {
	return !slices.ContainsFunc(p.Terms, func(t term) bool { return len(t.Factors) > 0 })
}

func (p *Predictor) indexed() bool {
	return slices.ContainsFunc(p.Terms, func(t term) bool { return t.Inner })
}

// String names the most complex kind of term: "constant", "linear", "additive",
// "interacting" or "single-index".
func (p *Predictor) String() string {
	curved := func(t term) bool {
		return len(t.Factors) == 1 && p.Axes[t.Factors[0].Input].Levels == 0 && t.Factors[0].Shapes[0] != lineShape
	}
	switch {
	case p.indexed():
		return "single-index"
	case slices.ContainsFunc(p.Terms, func(t term) bool { return len(t.Factors) > 1 }):
		return "interacting"
	case slices.ContainsFunc(p.Terms, curved):
		return "additive"
	case p.Constant():
		return "constant"
	}
	return "linear"
}

// Validate checks a loaded predictor, which may be nil, against its inputs:
// levels[j] is the count given to [Levels] for input j, or zero for a number.
func (p *Predictor) Validate(levels []int) error {
	parents := len(levels)
	if p != nil && p.indexed() {
		levels = append(slices.Clip(levels), 0)
	}
	if p == nil || len(p.Axes) != len(levels) || slices.Contains(p.Axes, nil) {
		return errors.New("a predictor needs one axis for each parent")
	}
	if len(p.Terms) == 0 || len(p.Terms[0].Factors) > 0 {
		return errors.New("a predictor must start with a constant term")
	}
	for j, a := range p.Axes {
		if err := a.validate(levels[j]); err != nil {
			return err
		}
	}
	if !p.indexed() && slices.ContainsFunc(p.Doubts, func(t term) bool { return t.Inner }) {
		return errors.New("an inner term needs an index")
	}
	entries := 0
	for _, t := range slices.Concat(p.Terms, p.Doubts) {
		axes := p.Axes
		if t.Inner {
			axes = axes[:parents]
		}
		size, err := t.validate(axes)
		if err != nil {
			return err
		}
		entries += size
		if entries > mostEntries {
			return errors.New("a predictor is too large")
		}
	}
	return nil
}

// validate returns the size of the term's table.
func (t *term) validate(axes []*axis) (int, error) {
	if len(t.Factors) > 2 {
		return 0, errors.New("a term has more than two factors")
	}
	width, size := 1, 1
	for _, f := range t.Factors {
		if f.Input < 0 || f.Input >= len(axes) {
			return 0, errors.New("a term names a parent that does not exist")
		}
		a := axes[f.Input]
		size *= a.size()
		if t.perLevel() && a.Levels > 0 {
			width = a.Levels
			continue
		}
		missing := func(s int) bool { return s < 0 || s >= len(a.Shapes) || a.Shapes[s] == nil }
		if len(f.Shapes) == 0 || len(f.Shapes) > 2*knotCount || slices.ContainsFunc(f.Shapes, missing) {
			return 0, errors.New("a term names a shape that does not exist")
		}
		width *= len(f.Shapes)
	}
	return size, t.weights.validate(width)
}
