package mechanism

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/smooth"
)

// NoIndependentNoise is the limit of an instrument that contradicts the fitted curve.
const NoIndependentNoise = "no curve was found that leaves the noise independent of the instrument"

// A Confounded is an equation fitted under hidden confounding.
type Confounded struct {
	Mechanism Mechanism
	// Limits holds, by name, why a parent's effect had to be taken as linear.
	Limits map[string]string
	// Contradicted says that the fitted noise still goes with an instrument, so
	// that the equation describes the data but not the effect.
	Contradicted bool
}

// FitConfounded is [Fit] for a child whose noise is tied to that of the sources,
// which are fitted already. What a row shows of their noise enters the
// regression as a control function, and is then handed back to the child's noise.
//
// A source that is a parent needs an instrument, or rows set by an experiment.
// Every family but [Linear] gives a [Smooth] equation.
func FitConfounded(ctx context.Context, child Column, parents []Column, sources []Source, opts Options) (*Confounded, error) {
	if err := checkRows(child, parents, opts.Weights); err != nil {
		return nil, err
	}
	opts.Like = nil
	if opts.Family != Linear {
		opts.Family = Smooth
	}
	c := &confounding{Options: opts, child: child, parents: slices.Clone(parents), sources: sources}
	c.Limits = map[string]string{}
	if err := c.fit(ctx); err != nil {
		return nil, fmt.Errorf("cannot fit %q: %w", child.Name, err)
	}
	return &c.Confounded, nil
}

// A confounding is the work of [FitConfounded].
type confounding struct {
	Options
	Confounded
	child    Column
	parents  []Column
	sources  []Source
	controls []Column
}

func (c *confounding) fit(ctx context.Context) (err error) {
	if c.controls, err = controlsOf(ctx, c.sources, c.Weights); err != nil {
		return err
	}
	c.castParents()
	lone := c.loneInstrumented()
	if lone == nil || c.Limits[lone.Name] == "" {
		if c.Mechanism, err = c.fitControlled(ctx); err != nil {
			return err
		}
		c.Contradicted = c.contradicted()
		if lone == nil || !c.Contradicted {
			return nil
		}
		c.Limits[lone.Name], c.Contradicted = NoIndependentNoise, false
	}
	c.Mechanism, err = c.fitTilted(ctx, *lone)
	return err
}

func indexOf(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(p Column) bool { return p.Name == name })
}

// castParents gives each confounded parent as much freedom as the data can pin down.
func (c *confounding) castParents() {
	for _, s := range c.sources {
		at := indexOf(c.parents, s.Name)
		if at < 0 || s.Indirect {
			continue
		}
		c.parents[at].role = smooth.Unshrunk
		if limit := s.limit(); limit != "" {
			c.parents[at].role, c.Limits[s.Name] = smooth.Unshrunk|plain, limit
		}
	}
}

// limit says why only a linear effect of the source can be had, if that is so.
func (s Source) limit() string {
	if s.Instrument != nil {
		return s.Instrument.Limit
	}
	var doses []float64
	for i, set := range s.Set {
		if set {
			doses = append(doses, s.Data[i])
		}
	}
	if tried := distinctRows(doses); doses != nil && tried < distinctRows(s.Data) {
		return fmt.Sprintf("the experiment tried only %d values, too few to identify a curve", tried)
	}
	return ""
}

// loneInstrumented returns the parent, if any, whose instrument's slope is its direct effect.
func (c *confounding) loneInstrumented() *Source {
	at := slices.IndexFunc(c.sources, func(s Source) bool { return s.Instrument != nil && s.Instrument.Direct })
	if at < 0 || !continuous(c.child) {
		return nil
	}
	return &c.sources[at]
}

func (c *confounding) instrumented() bool {
	return slices.ContainsFunc(c.sources, func(s Source) bool { return s.Instrument != nil })
}

// contradicted tests what identifies the equation: that its noise is independent
// of the instruments. A discrete value does not show its noise, and allows no such test.
func (c *confounding) contradicted() bool {
	if !c.instrumented() || !continuous(c.child) {
		return false
	}
	noise, mean := make([]float64, len(c.child.Data)), make([]float64, len(c.child.Data))
	given := c.Mechanism.Given(dataOf(c.parents), len(mean))
	given.Abduct([][]float64{noise}, c.child.Data)
	given.Mean(mean)
	floats.Scale(floats.Distance(c.child.Data, mean, 2)/floats.Norm(noise, 2), noise) // into the child's units
	return slices.ContainsFunc(c.sources, func(s Source) bool {
		return s.Instrument != nil && s.Instrument.contradicts(noise, s.Data)
	})
}

func (c *confounding) fitControlled(ctx context.Context) (Mechanism, error) {
	if !continuous(c.child) {
		return c.fitAveraged(ctx)
	}
	model, err := c.fitSmooth(ctx, c.child, c.parents, smoothOptions(c.child, c.Options))
	return &locationScale{model}, err
}

func (c *confounding) fitSmooth(ctx context.Context, child Column, parents []Column, opts smooth.Options) (*smooth.Model, error) {
	columns, controls := slices.Concat(parents, c.controls), smooth.Controls{Estimated: c.instrumented(), Probes: map[int][]float64{}}
	for _, s := range c.sources {
		if s.experimental() {
			columns = append(columns, s.shown(smooth.OfScale|plain))
			if len(c.sources) == 1 {
				controls.Set = s.Set
			}
		}
		// Where rows leave a source's noise open, what remains of the child's has
		// no one shape, and only least squares is sure to find its mean.
		if s.experimental() || !continuous(s.Column) {
			opts.Noise, opts.Warp = smooth.Gaussian, false
		}
		if at := indexOf(parents, s.Name); at >= 0 && !continuous(s.Column) {
			controls.Probes[at] = s.probe()
		}
	}
	controls.Count = len(columns) - len(parents)
	return smooth.FitControlled(ctx, child.Data, inputsOf(columns), controls, opts)
}

// probe returns the source's movement that owes nothing to its noise, or nil if it has none.
func (s Source) probe() []float64 {
	if s.Instrument != nil {
		return s.Instrument.score
	}
	if !s.experimental() {
		return nil
	}
	probe := s.shown(0).Data
	floats.AddConst(-1, probe)
	floats.Scale(-1, probe)
	mean := stat.Mean(s.Data, probe)
	for i, x := range s.Data {
		probe[i] *= x - mean
	}
	return probe
}
