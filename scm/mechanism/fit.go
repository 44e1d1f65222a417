package mechanism

import (
	"context"
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/suggest"
)

// A Family is a class of equations to fit.
type Family string

// The families of equation.
const (
	Auto   Family = ""       // whichever suits the variable
	Linear Family = "linear" // a linear equation with normal noise
	Smooth Family = "smooth" // penalised splines for location and scale, with learned noise
	MAF    Family = "maf"    // a neural network for location and scale
	NSF    Family = "nsf"    // a neural network for a spline of the noise
)

// ParseFamily returns the family with the given name; "auto" names [Auto].
func ParseFamily(name string) (Family, error) {
	known := []string{"auto", string(Linear), string(Smooth), string(MAF), string(NSF)}
	switch {
	case name == "" || name == "auto":
		return Auto, nil
	case slices.Contains(known, name):
		return Family(name), nil
	}
	return Auto, fmt.Errorf("unknown mechanism %q: %s", name, suggest.Remedy(name, known))
}

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	Family Family
	// Weights has one for each row, and sums to the effective number of rows.
	// Nil gives every row a weight of one.
	Weights []float64
	Seed    uint64
	// Like is an earlier fit of the same variable on the same parents. Its
	// structure and smoothing are kept and only the coefficients are fitted,
	// which is much faster.
	Like Mechanism
}

// Fit learns the equation of child from its parents, which may be none.
func Fit(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return fitLinear(child, parents, opts.Weights)
}
