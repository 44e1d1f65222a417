package mechanism

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/smooth"
)

// NoIndependentNoise is the limit of an instrument that contradicts the fitted curve.
const NoIndependentNoise = "no curve was found that leaves the noise independent of the instrument"

// A Confounded is an equation fitted under hidden confounding.
type Confounded struct {
	Mechanism Mechanism
	// Limits holds, by name, why a parent's effect had to be taken as linear.
	Limits map[string]string
	// Doubted names the parents whose instruments still go with the fitted noise.
	Doubted []string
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
	if opts.Like = nil; opts.Family != Linear {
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
	if c.child.Type == Unordered {
		return errors.New("a hidden cause can be allowed for only in an outcome whose values have an order; declare one with --type, or use a 0/1 column for one level")
	}
	if c.controls, err = controlsOf(ctx, c.sources, c.Weights); err != nil {
		return err
	}
	c.castParents()
	lone := c.loneInstrumented()
	if lone == nil || c.Limits[lone.Name] == "" {
		if c.Mechanism, err = c.fitControlled(ctx); err != nil {
			return err
		}
		if c.doubt(); lone == nil || c.Doubted == nil {
			return nil
		}
		c.Limits[lone.Name], c.Doubted = NoIndependentNoise, nil
	}
	c.Mechanism, err = c.fitTilted(ctx, *lone)
	return err
}

func (c *confounding) parent(name string) int {
	return slices.IndexFunc(c.parents, func(p Column) bool { return p.Name == name })
}

// castParents gives each confounded parent as much freedom as the data can pin down.
func (c *confounding) castParents() {
	for _, s := range c.sources {
		at := c.parent(s.Name)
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

// doubt tests what identifies the equation: that its noise is independent of the instruments.
func (c *confounding) doubt() {
	mean := make([]float64, len(c.child.Data))
	c.Mechanism.Given(dataOf(c.parents), len(mean)).Mean(mean)
	for _, s := range c.sources {
		if s.Instrument != nil && s.Instrument.contradicts(c.child.Data, mean) {
			c.Doubted = append(c.Doubted, s.Name)
		}
	}
}

func (c *confounding) fitControlled(ctx context.Context) (Mechanism, error) {
	if !continuous(c.child) {
		return c.fitAveraged(ctx)
	}
	model, err := c.fitSmooth(ctx, c.child, c.parents, smoothOptions(c.child, c.Options))
	return &locationScale{model}, err
}

func (c *confounding) fitSmooth(ctx context.Context, child Column, parents []Column, opts smooth.Options) (*smooth.Model, error) {
	controls := slices.Clone(c.controls)
	for _, s := range c.sources {
		if s.experimental() {
			controls = append(controls, s.shown(smooth.OfScale|plain))
		}
		// Where rows leave a source's noise open, what remains of the child's has
		// no one shape, and only least squares is sure to find its mean.
		if s.experimental() || !continuous(s.Column) {
			opts.Noise, opts.Warp = smooth.Gaussian, false
		}
	}
	inputs := inputsOf(slices.Concat(parents, controls))
	return smooth.FitControlled(ctx, child.Data, inputs, smooth.Controls{Count: len(controls), Estimated: c.instrumented()}, opts)
}
