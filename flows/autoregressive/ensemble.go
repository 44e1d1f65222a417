package autoregressive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// An Ensemble averages the densities of autoregressive flows in several orders
// (Germain and others, 2015), for when no one order is known to suit the data.
// Each member has weights of its own. A mixture is not a bijection, so it has
// no noise to map to. Its methods are otherwise those of a flows.Flow.
type Ensemble struct{ members []*flows.Flow }

// NewEnsemble returns a flow of one layer for each order.
func NewEnsemble(orders []Order, context int, transformer flows.Transformer, network nn.Options, rng *rand.Rand) (*Ensemble, error) {
	if len(orders) == 0 {
		return nil, errors.New("an ensemble needs at least one order")
	}
	e, dim := &Ensemble{}, len(orders[0].sequence)
	for _, order := range orders {
		if len(order.sequence) != dim {
			return nil, fmt.Errorf("the orders of an ensemble have %d and %d dimensions", dim, len(order.sequence))
		}
		e.members = append(e.members, flows.New(dim, context, New(order, context, transformer, network, rng)))
	}
	return e, nil
}

// Fit trains the members in turn, and returns their reports.
func (e *Ensemble) Fit(ctx context.Context, x, given [][]float64, options flows.Options) ([]flows.Report, error) {
	var reports []flows.Report
	for _, member := range e.members {
		report, err := member.Fit(ctx, x, given, options)
		if err != nil {
			return reports, err
		}
		reports = append(reports, report)
		options.Seed++ // each holds out other rows
	}
	return reports, nil
}

// LogDensity returns the logarithm of the members' mean density at each row.
func (e *Ensemble) LogDensity(ctx context.Context, x, given [][]float64) ([]float64, error) {
	each := make([][]float64, len(e.members))
	for m, member := range e.members {
		var err error
		if each[m], err = member.LogDensity(ctx, x, given); err != nil {
			return nil, err
		}
	}
	out, row := each[0], make([]float64, len(each))
	for i := range out {
		for m := range row {
			row[m] = each[m][i]
		}
		out[i] = floats.LogSumExp(row) - math.Log(float64(len(row)))
	}
	return out, nil
}

// Sample draws each of n rows from a member chosen at random.
func (e *Ensemble) Sample(ctx context.Context, n int, given [][]float64, rng *rand.Rand) ([][]float64, error) {
	out, err := e.members[0].Sample(ctx, n, given, rng)
	if err != nil {
		return nil, err
	}
	for m := 1; m < len(e.members); m++ {
		other, err := e.members[m].Sample(ctx, n, given, rng)
		if err != nil {
			return nil, err
		}
		for i := range n {
			if rng.IntN(m+1) > 0 { // which leaves all members so far equally likely
				continue
			}
			for j := range out {
				out[j][i] = other[j][i]
			}
		}
	}
	return out, nil
}

// Params lists the state of every member.
func (e *Ensemble) Params() []*ad.Param {
	var params []*ad.Param
	for _, member := range e.members {
		params = append(params, member.Params()...)
	}
	return params
}
