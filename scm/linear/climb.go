package linear

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	maxIterations = 500
	leastDamping  = 1e-10
	mostDamping   = 1e10
	// nearGain is the gain in log-likelihood a row below which Newton's method takes over.
	nearGain = 1e-3
	// finalGain leaves the estimates within a millionth of a standard error of the maximum.
	finalGain = 1e-12
)

var errStalled = errors.New("stalled")

// A climb maximises the likelihood by damped steps: Fisher scoring, which is
// safe from afar, and then Newton's method, which is fast however poor the fit.
type climb struct {
	*point
	unit    []float64
	damping float64
	near    bool
}

// run returns errStalled, and stays at its best point, if it finds no maximum.
func (c *climb) run(ctx context.Context) error {
	c.damping = 1e-2
	for range maxIterations {
		if done, err := c.step(ctx); done || err != nil {
			return err
		}
	}
	return errStalled
}

func (c *climb) step(ctx context.Context) (done bool, err error) {
	inform := c.expectedInformation
	if c.near {
		inform = c.observedInformation
	}
	information, err := inform(ctx)
	if err != nil {
		return false, err
	}
	c.unit = units(information, c.unit)
	f, ok := c.frameAt(c.parameters, c.unit)
	if !ok {
		return false, errStalled
	}
	gradient, curvature := f.localGradient(c.gradient()), f.localInformation(information)
	solve := func(damping float64) ([]float64, bool) {
		return curvature.clone().addToDiagonal(damping).solvePositive(gradient)
	}
	if c.near {
		if step, ok := solve(leastDamping); ok {
			if floats.Dot(step, gradient) < finalGain {
				return true, nil
			}
			if moved, err := c.try(ctx, f.move(c.parameters, step)); moved || err != nil {
				return false, err
			}
		}
	}
	for c.damping = max(c.damping/10, leastDamping); c.damping < mostDamping; c.damping *= 4 {
		if step, ok := solve(c.damping); ok {
			if moved, err := c.try(ctx, f.move(c.parameters, step)); moved || err != nil {
				return false, err
			}
		}
	}
	return false, errStalled
}

// try moves to the parameters unless they are worse by more than rounding.
func (c *climb) try(ctx context.Context, parameters []float64) (moved bool, err error) {
	parameters, ok := c.restore(parameters, c.unit)
	if !ok {
		return false, nil
	}
	next, err := c.at(ctx, parameters)
	if errors.Is(err, errImpossible) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	gain := next.logLikelihood - c.logLikelihood
	if gain < -1e-12*(c.rows+math.Abs(c.logLikelihood)) {
		return false, nil
	}
	c.point, c.near = next, gain < nearGain*c.rows
	return true, nil
}
