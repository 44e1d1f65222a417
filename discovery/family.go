package discovery

import (
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/internal/smooth"
	"github.com/causalflow/causalflow/internal/suggest"
)

// A Family is a class of equations restricted enough that, as a rule, it fits
// in one direction only. The noise e has a learned density.
type Family string

// The families. Each includes the first, and shrinks to it when that is true.
const (
	Auto          Family = ""               // the smooth families, weighed by their evidence
	Linear        Family = "linear"         // y = a + b·x + e
	Additive      Family = "additive"       // y = f(x) + e
	LocationScale Family = "location-scale" // y = f(x) + g(x)·e
	PostNonlinear Family = "post-nonlinear" // y = h(f(x) + e), with h increasing
	Neural        Family = "neural"         // a neural affine flow, scored on held-out rows
	// Discrete is reported for an effect with few values, and cannot be asked for.
	Discrete Family = "discrete"
)

// Families names what [ParseFamily] accepts.
func Families() []string {
	return []string{"auto", string(Linear), string(Additive), string(LocationScale), string(PostNonlinear), string(Neural)}
}

// ParseFamily returns the family with the given name; "auto" names [Auto].
func ParseFamily(name string) (Family, error) {
	switch {
	case name == "" || name == "auto":
		return Auto, nil
	case slices.Contains(Families(), name):
		return Family(name), nil
	}
	return Auto, fmt.Errorf("unknown family %q: %s", name, suggest.Remedy(name, Families()))
}

func (f Family) options() smooth.Options {
	return smooth.Options{
		Curves:       f != Linear,
		Interactions: f != Linear,
		Scale:        f == Auto || f == LocationScale,
		Warp:         f == Auto || f == PostNonlinear,
		Noise:        smooth.Learned,
		Impartial:    true,
	}
}

// familyOf names the family that a fit has turned out to need.
func familyOf(m *smooth.Model) Family {
	switch shape := m.Location.String(); {
	case m.Warp != nil:
		return PostNonlinear
	case !m.LogScale.Constant():
		return LocationScale
	case shape == "linear" || shape == "constant":
		return Linear
	}
	return Additive
}
