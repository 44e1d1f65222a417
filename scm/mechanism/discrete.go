package mechanism

import (
	"context"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/smooth"
)

// fitByType fits the kind of equation that the child's type calls for.
func fitByType(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	if child.Type == Continuous || child.Type == Positive {
		return fitContinuous(ctx, child, parents, opts)
	}
	if row := slices.IndexFunc(child.Data, func(x float64) bool { return !child.Allows(x) }); row >= 0 {
		return nil, fmt.Errorf("it takes %s, but is %g in row %d", child.Domain(), child.Data[row], row+1)
	}
	switch child.Type {
	case Bounded, ZeroInflated:
		return fitMasses(ctx, child, parents, opts)
	case Count:
		return fitCount(ctx, child, parents, opts)
	case Unordered:
		return fitCategorical(ctx, child, parents, opts)
	default:
		return fitOrdinal(ctx, child, parents, opts)
	}
}

// discreteOptions returns the terms that a family allows a discrete variable.
func discreteOptions(opts Options) smooth.Options {
	rich := opts.Family != Linear
	return smooth.Options{Curves: rich, Interactions: rich, Scale: rich, Weights: opts.Weights}
}

// A pedigree is what a discrete equation keeps of its fit.
type pedigree struct {
	// Instead is set if a network was asked for, which needs a continuous variable.
	Instead  bool `json:"instead_of_network,omitempty"`
	evidence float64
}

func newPedigree(family Family, parents []Column, evidence float64) pedigree {
	return pedigree{family.isNetwork() && len(parents) > 0, evidence}
}

func (f Family) isNetwork() bool { return f != Auto && f != Linear && f != Smooth }

// Evidence is the log marginal likelihood of the rows that were fitted. It can be
// compared between fits of one variable on any parents, and is not saved.
func (p pedigree) Evidence() float64 { return p.evidence }

func (p pedigree) describe(model fmt.Stringer) string {
	if p.Instead {
		return model.String() + " (a discrete variable takes no network)"
	}
	return model.String()
}
