package discovery

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/normal"
)

const (
	widestCell = 1.2 // standard deviations
	sweeps     = 5   // of the Gibbs sampler
)

// A coarse column has a cell around each tied value, in which the true value
// lay. It reaches halfway to the values on either side.
type coarse struct {
	data  []float64
	cells []cell
	// doubt is how many nats a density could still gain from a heap at either end.
	doubt float64
}

type cell struct {
	row       int
	low, high float64
}

// newCoarse takes standardised values.
func newCoarse(data []float64) coarse {
	values, counts := tally(data)
	c, cells := coarse{data: data}, make([]cell, len(values))
	for k, count := range counts {
		if count < 2 {
			continue
		}
		below, above := reach(values, counts, k, -1), reach(values, counts, k, 1)
		if min(below, above) > widestCell {
			// A lone heap gets the room that its rows would take up at the density around it.
			from, _ := slices.BinarySearch(values, values[k]-0.5)
			to, _ := slices.BinarySearch(values, values[k]+0.5)
			below = float64(count) / float64(total(counts[from:to]))
			above = below
		}
		cells[k] = cell{low: values[k] - side(below, above)/2, high: values[k] + side(above, below)/2}
	}
	for i, x := range data {
		if k, found := slices.BinarySearch(values, x); found && counts[k] > 1 {
			c.cells = append(c.cells, cell{i, cells[k].low, cells[k].high})
		}
	}
	// No spreading brings back a tail that a floor or a ceiling has cut off.
	last := len(counts) - 1
	for _, end := range [][2]int{{counts[0], counts[1]}, {counts[last], counts[last-1]}} {
		c.doubt += max(float64(end[0]-end[1])-math.Sqrt(float64(end[0])), 0) / 2
	}
	return c
}

// reach returns the distance from value k, downward or upward, to the next that
// is about as common. That is the next value of all where rounding was even, and
// the next heap where some rows were rounded more than others.
func reach(values []float64, counts []int, k, step int) float64 {
	for other := k + step; other >= 0 && other < len(values); other += step {
		if 3*counts[other] >= counts[k] {
			return math.Abs(values[other] - values[k])
		}
	}
	return math.Inf(1)
}

// side returns a cell's own reach unless that is a gap in the data, and then the opposite one.
func side(own, opposite float64) float64 {
	if own > min(widestCell, 2.5*opposite) {
		return opposite
	}
	return own
}

// spread draws each tied value within its cell, given the rest of its row,
// as if the columns were jointly Gaussian. Spreading them evenly would leave
// steps, and steps would point to a direction in data that have none.
func spread(columns []coarse, rng *rand.Rand) {
	if !slices.ContainsFunc(columns, func(r coarse) bool { return r.cells != nil }) {
		return
	}
	rows := len(columns[0].data)
	filled := mat.NewDense(rows, len(columns), nil)
	for j, r := range columns {
		for i, x := range r.data {
			if !math.IsNaN(x) {
				filled.Set(i, j, x)
			}
		}
	}
	for range sweeps {
		precision := precisionOf(filled)
		for j, r := range columns {
			weights := precision.RawRowView(j)
			sd := 1 / math.Sqrt(weights[j])
			for _, c := range r.cells {
				row := filled.RawRowView(c.row)
				mean := row[j] - floats.Dot(weights, row)/weights[j]
				z := normal.Confine(rng.NormFloat64(), (c.low-mean)/sd, (c.high-mean)/sd)
				row[j] = min(max(mean+sd*z, c.low), c.high)
				r.data[c.row] = row[j]
			}
		}
	}
}

// precisionOf inverts the covariance of standardised columns, shrunk enough to be invertible.
func precisionOf(x *mat.Dense) *mat.Dense {
	rows, columns := x.Dims()
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, x, nil)
	for j := range columns {
		covariance.SetSym(j, j, covariance.At(j, j)+float64(columns)/float64(rows))
	}
	var precision mat.Dense
	_ = precision.Inverse(&covariance) // the ridge rules out a singular matrix
	return &precision
}
