package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
)

// The errors of a model that has no estimates.
var (
	ErrUnidentified = errors.New("the model is not identified")
	ErrNotConverged = errors.New("the fit did not converge")
)

// A maximum is the likeliest point, with the covariance of its parameters
// under the expected information.
type maximum struct {
	*point
	frame
	covariance matrix
}

// inspect also returns the parameters that the point leaves undetermined.
func (x *point) inspect(ctx context.Context) (top maximum, loose []int, err error) {
	information, err := x.expectedInformation(ctx)
	if err != nil {
		return top, nil, err
	}
	top.point = x
	top.frame, _ = x.frameAt(x.parameters, units(information, nil))
	top.covariance, loose = top.frame.covariance(information)
	return top, loose, nil
}

// estimate fits the saturated moments first, which is the whole job without
// gaps and otherwise leaves only a few of the costlier steps. A failure or an
// improper maximum may be the start's fault, so it then tries random ones.
func (p problem) estimate(ctx context.Context) (best maximum, err error) {
	const attempts = 5
	rng := rand.New(rand.NewPCG(1, 1))
	whole := problem{p.layout, p.completed()}
	if err := whole.checkIdentified(ctx, rng); err != nil {
		return best, err
	}
	var failure error
	for attempt := 0; attempt < attempts && (best.point == nil || best.faults() != nil); attempt++ {
		top, err := p.attempt(ctx, whole, min(1, float64(attempt)/2), rng)
		failure = cmp.Or(failure, err)
		if err == nil && (best.point == nil || top.logLikelihood > best.logLikelihood) {
			best = top
		}
	}
	if best.point == nil {
		return best, cmp.Or(ctx.Err(), failure)
	}
	return best, ctx.Err()
}

func (p problem) attempt(ctx context.Context, whole problem, jitter float64, rng *rand.Rand) (maximum, error) {
	c, err := whole.start(ctx, jitter, rng)
	if err == nil {
		err = c.run(ctx)
	}
	if err == nil && len(p.patterns) > 1 {
		if c.point, err = p.at(ctx, c.parameters); err == nil {
			err = c.run(ctx)
		}
	}
	if err != nil && !errors.Is(err, errStalled) {
		return maximum{}, err
	}
	stalled := err != nil
	top, loose, err := c.inspect(ctx)
	switch {
	case err != nil:
		return maximum{}, err
	case loose != nil:
		return maximum{}, fmt.Errorf("%w: these data do not pin down %s. Look for a factor with only two indicators, "+
			"or with ones that barely correlate; add indicators, or give two loadings one label", ErrNotConverged, p.nameParameters(loose))
	case stalled:
		return maximum{}, fmt.Errorf("%w: the likelihood kept rising with no maximum in reach. The model may be far "+
			"from the data; simplify it, or give start() values", ErrNotConverged)
	}
	return top, nil
}

// checkIdentified looks at a random point: the information is singular there
// only if it is so everywhere, whatever the data.
func (p problem) checkIdentified(ctx context.Context, rng *rand.Rand) error {
	c, err := p.start(ctx, 0.3, rng)
	if err != nil {
		return err
	}
	top, loose, err := c.inspect(ctx)
	if err != nil || loose == nil {
		return err
	}
	excess := ""
	if free := top.dimension(); free > p.statistics() {
		excess = fmt.Sprintf("it has %d free parameters for %d sample moments, and ", free, p.statistics())
	}
	return fmt.Errorf("%w: %sno data could tell apart the values of %s. Fix or equate some of them, "+
		"or add an indicator or an instrument", ErrUnidentified, excess, p.nameParameters(loose))
}

func (l *layout) nameParameters(parameters []int) string {
	const longest = 10
	var names []string
	for _, k := range parameters[:min(len(parameters), longest)] {
		names = append(names, l.cells[l.first[k]].String())
	}
	if rest := len(parameters) - longest; rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	return strings.Join(names, ", ")
}
