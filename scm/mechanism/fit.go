package mechanism

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows/catalog"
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
// Any kind in the flow catalogue that maps one number is a family too.
func ParseFamily(name string) (Family, error) {
	known := []string{"auto", string(Linear), string(Smooth)}
	if name == "" || name == known[0] {
		return Auto, nil
	}
	if slices.Contains(known, name) || mapsOneNumber(name) {
		return Family(name), nil
	}
	for _, kind := range catalog.Kinds() {
		if mapsOneNumber(kind.Name) {
			known = append(known, kind.Name)
		}
	}
	return Auto, fmt.Errorf("unknown mechanism %q: %s", name, suggest.Remedy(name, known))
}

// mapsOneNumber reports whether a kind of flow can be a bijection of one number.
func mapsOneNumber(kind string) bool {
	flow, err := catalog.New(flowSpec(kind, 1, 0))
	return err == nil && flow.Padding == 0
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
	// Doubts lets a redraw of a smooth equation vary the terms and the form that were
	// nearly chosen, too. One row's answer depends on them far more than an average does.
	Doubts bool
}

// Fit learns the equation of child from its parents, which may be none.
func Fit(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	if err := checkRows(child, parents, opts.Weights); err != nil {
		return nil, err
	}
	m, err := fitByType(ctx, child, parents, opts)
	if err != nil {
		return nil, fmt.Errorf("cannot fit %q: %w", child.Name, err)
	}
	return m, nil
}

// checkRows refuses columns and weights that no family could fit.
func checkRows(child Column, parents []Column, weights []float64) error {
	rows := len(child.Data)
	for _, column := range append([]Column{child}, parents...) {
		if len(column.Data) != rows {
			return fmt.Errorf("%q has %d rows but %q has %d", child.Name, rows, column.Name, len(column.Data))
		}
		levels := float64(levelsOf(column.Variable))
		for i, v := range column.Data {
			if !(math.Abs(v) < 1e100) || levels > 0 && (v < 0 || v >= levels) {
				return fmt.Errorf("%q cannot be %g, as it is in row %d", column.Name, v, i+1)
			}
		}
	}
	total := float64(rows)
	if weights != nil {
		if len(weights) != rows || slices.ContainsFunc(weights, func(w float64) bool { return !(w >= 0 && w < 1e100) }) {
			return fmt.Errorf("fitting %q needs a finite weight of zero or more for each of its %d rows", child.Name, rows)
		}
		total = floats.Sum(weights)
	}
	if total < 3 {
		return fmt.Errorf("too few rows to fit %q", child.Name)
	}
	return nil
}
