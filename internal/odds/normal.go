package odds

import (
	"math"
	"sync"

	"github.com/causalflow/causalflow/internal/normal"
)

const (
	// Up to reach the log-odds of a normal value come from a table, with
	// perUnit cubics to a unit. Beyond it a series is exact to rounding.
	reach   = 32
	perUnit = 16
	// The inverse is tabulated against √(v+1), in which it is nearly straight.
	inverseReach = 22
)

// A cubic is a polynomial on the range from 0 to 1.
type cubic [4]float64

// tabulate interpolates f, which returns a value and a slope, from 0 to end.
func tabulate(end int, f func(x float64) (value, slope float64)) []cubic {
	table := make([]cubic, end*perUnit)
	left, leftSlope := f(0)
	for k := range table {
		right, rightSlope := f(float64(k+1) / perUnit)
		rise, from, to := right-left, leftSlope/perUnit, rightSlope/perUnit
		table[k] = cubic{left, from, 3*rise - 2*from - to, from + to - 2*rise}
		left, leftSlope = right, rightSlope
	}
	return table
}

func lookUp(table []cubic, x float64) (value, slope float64) {
	k := int(x * perUnit)
	c, t := &table[k], x*perUnit-float64(k)
	return c[0] + t*(c[1]+t*(c[2]+t*c[3])), perUnit * (c[1] + t*(2*c[2]+3*t*c[3]))
}

// exact returns the log-odds of the normal distribution at z ≥ 0, and their slope.
func exact(z float64) (v, slope float64) {
	if z < reach {
		above := normal.CDF(-z)
		return math.Log((1 - above) / above), math.Exp(normal.LogPDF(z)) / (above * (1 - above))
	}
	s := 1 / (z * z)
	return z*z/2 + normal.LogRoot2Pi + math.Log(z) + s*(1-s*(2.5-s*37/3)), z + (1-s*(2-10*s))/z
}

// exactInverse returns the z whose log-odds are v ≥ 0, and the slope of the log-odds there.
func exactInverse(v float64) (z, slope float64) {
	z = math.Sqrt(2*v+1.5) - math.Sqrt(1.5)
	for range 4 {
		var at float64
		at, slope = exact(z)
		z -= (at - v) / slope
	}
	return z, slope
}

var (
	forwardTable = sync.OnceValue(func() []cubic { return tabulate(reach, exact) })
	inverseTable = sync.OnceValue(func() []cubic {
		return tabulate(inverseReach, func(x float64) (float64, float64) {
			z, slope := exactInverse(x * (x + 2))
			return z, 2 * (x + 1) / slope
		})
	})
)

// FromNormal sets v to the log-odds that a standard normal falls below each z
// and, unless slope is nil, sets that to their derivative. v may be z.
func FromNormal(v, slope, z []float64) {
	table := forwardTable()
	for i, signed := range z {
		var value, rate float64
		if size := math.Abs(signed); size < reach {
			value, rate = lookUp(table, size)
		} else {
			value, rate = exact(size)
		}
		v[i] = math.Copysign(value, signed)
		if slope != nil {
			slope[i] = rate
		}
	}
}

// ToNormal inverts [FromNormal] to within rounding. z may be v.
func ToNormal(z, v []float64) {
	forward, inverse := forwardTable(), inverseTable()
	for i, signed := range v {
		size := math.Abs(signed)
		var root float64
		if x := math.Sqrt(size+1) - 1; x < inverseReach-1 {
			root, _ = lookUp(inverse, x)
			at, slope := lookUp(forward, root)
			root -= (at - size) / slope
		} else {
			root, _ = exactInverse(size)
		}
		z[i] = math.Copysign(root, signed)
	}
}
