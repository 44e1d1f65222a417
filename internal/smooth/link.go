package smooth

import (
	"cmp"
	"errors"
	"math"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Link maps a variable's domain onto the whole line. The zero value is the
// identity. A link with a floor alone is a logarithm, and with a ceiling too a logit.
type Link struct {
	Floor   *float64 `json:"floor,omitempty"`
	Ceiling *float64 `json:"ceiling,omitempty"`
	// Margins, if set, make the link the identity except within these distances
	// of the floor and the ceiling, where it turns smoothly into a logarithm.
	Margins []float64 `json:"margins,omitempty"`
	// Knee, if set, is the height above the floor at which a logarithm turns into
	// its tangent, so that nothing grows exponentially beyond the data.
	Knee float64 `json:"knee,omitempty"`
}

// String names the link.
func (l Link) String() string {
	switch {
	case l.Floor == nil || l.Margins != nil:
		return "identity"
	case l.Ceiling == nil:
		return "log"
	}
	return "logit"
}

func (l Link) limits() (floor, ceiling float64) {
	if l.Ceiling == nil {
		return *l.Floor, math.Inf(1)
	}
	return *l.Floor, *l.Ceiling
}

const (
	nearest = 1e-300 // to a limit, so that the distance has a logarithm
	largest = 1e150  // so that a square is finite
)

// apply sets u to the link of y and, unless logSlope is nil, adds the logarithm
// of its derivative there. A value at or beyond a limit counts as just inside.
func (l Link) apply(u, logSlope, y []float64) {
	switch {
	case l.Floor == nil:
		copy(u, y)
	case l.Margins != nil:
		l.applyMargins(u, logSlope, y)
	case l.Ceiling == nil:
		l.applyLog(u, logSlope, y)
	default:
		l.applyLogit(u, logSlope, y)
	}
}

func (l Link) applyMargins(u, logSlope, y []float64) {
	floor, ceiling := l.limits()
	for i, v := range y {
		depth := 0.0
		if above := v - floor; above < l.Margins[0] {
			depth = math.Log(max(above, nearest) / l.Margins[0])
			v = floor + l.Margins[0]*(1+depth)
		} else if below := ceiling - v; below < l.Margins[1] {
			depth = math.Log(max(below, nearest) / l.Margins[1])
			v = ceiling - l.Margins[1]*(1+depth)
		}
		u[i] = v
		if logSlope != nil {
			logSlope[i] -= depth
		}
	}
}

func (l Link) knee() float64 { return cmp.Or(l.Knee, largest) }

func (l Link) applyLog(u, logSlope, y []float64) {
	logs, release := borrow(1, len(y))
	defer release()
	simd.ScaleShift(u, y, 1, -*l.Floor)
	simd.Clamp(logs.Data, u, nearest, l.knee())
	simd.Log(logs.Data, logs.Data)
	simd.ScaleShift(u, u, 1/l.knee(), -1)
	simd.Clamp(u, u, 0, largest)
	simd.Add(u, u, logs.Data)
	if logSlope != nil {
		simd.Sub(logSlope, logSlope, logs.Data)
	}
}

func (l Link) applyLogit(u, logSlope, y []float64) {
	floor, ceiling := l.limits()
	below, release := borrow(1, len(y))
	defer release()
	logDistance(below.Data, y, -1, ceiling)
	logDistance(u, y, 1, -floor)
	if logSlope != nil {
		simd.Sub(logSlope, logSlope, u)
		simd.Sub(logSlope, logSlope, below.Data)
		simd.ScaleShift(logSlope, logSlope, 1, math.Log(ceiling-floor))
	}
	simd.Sub(u, u, below.Data)
}

func logDistance(out, y []float64, sign, shift float64) {
	simd.ScaleShift(out, y, sign, shift)
	simd.Clamp(out, out, nearest, math.MaxFloat64)
	simd.Log(out, out)
}

// invert undoes apply in place, and keeps every value finite and strictly inside the limits.
func (l Link) invert(u []float64) {
	if l.Floor == nil {
		return
	}
	floor, ceiling := l.limits()
	switch {
	case l.Margins != nil:
		for i, v := range u {
			if above := v - floor; above < l.Margins[0] {
				u[i] = floor + l.Margins[0]*math.Exp(above/l.Margins[0]-1)
			} else if below := ceiling - v; below < l.Margins[1] {
				u[i] = ceiling - l.Margins[1]*math.Exp(below/l.Margins[1]-1)
			}
		}
	case l.Ceiling == nil:
		beyond, release := borrow(1, len(u))
		defer release()
		top := math.Log(l.knee())
		simd.ScaleShift(beyond.Data, u, 1, 1-top)
		simd.Clamp(beyond.Data, beyond.Data, 1, largest)
		simd.Clamp(u, u, -largest, top)
		simd.Exp(u, u)
		simd.Mul(u, u, beyond.Data)
		simd.ScaleShift(u, u, 1, floor)
	default:
		simd.Sigmoid(u, u)
		simd.ScaleShift(u, u, ceiling-floor, floor)
	}
	simd.Clamp(u, u, max(math.Nextafter(floor, ceiling), floor+nearest), min(math.Nextafter(ceiling, floor), ceiling-nearest, largest))
}

func (l Link) validate() error {
	if l.Floor == nil && l.Ceiling == nil && l.Margins == nil {
		return nil
	}
	if l.Floor != nil {
		floor, ceiling := l.limits()
		m := l.Margins
		if floor < ceiling && l.Knee >= 0 && (m == nil || len(m) == 2 && m[0] > 0 && m[1] > 0 && m[0]+m[1] <= ceiling-floor) {
			return nil
		}
	}
	return errors.New("a link's limits and margins are out of order")
}
