package discovery

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	mostGrades   = 11  // a column with no more values than this is discrete
	largestShare = 0.2 // and so is one with more of its rows on one value
)

// settleTies sorts the variables into discrete and continuous, by their ties
// alone so that units cannot matter. It standardises the continuous ones and
// spreads their ties over the resolution to which they were measured.
func (d *dataset) settleTies(rng *rand.Rand) {
	var continuous []coarse
	for _, v := range d.variables {
		values, counts := tally(v.Data)
		present := total(counts)
		switch few := len(values) <= mostGrades && 2*len(values) <= present; {
		case v.Type == mechanism.Unordered:
			v.graded, v.doubt = &v.Column, math.Inf(1)
		case few || float64(slices.Max(counts)) > largestShare*float64(present):
			v.graded, v.doubt = grade(v.Column, values, counts, present), math.Inf(1)
			v.standardise()
		default:
			v.standardise()
			c := newCoarse(v.Data)
			continuous, v.doubt = append(continuous, c), c.doubt
		}
	}
	spread(continuous, rng)
}

// grade returns the column as an ordinal one. Where it has many values,
// neighbours share a grade, so that the grades hold similar numbers of rows.
func grade(c mechanism.Column, values []float64, counts []int, present int) *mechanism.Column {
	graded := &mechanism.Column{
		Variable: mechanism.Variable{Name: c.Name, Type: mechanism.Ordinal},
		Data:     slices.Clone(c.Data),
	}
	grades, below, previous := map[float64]float64{}, 0, -1
	for k, value := range values {
		band := k
		if len(values) > mostGrades {
			band = mostGrades * (2*below + counts[k]) / (2 * present)
		}
		if band > previous {
			graded.Values = append(graded.Values, float64(len(graded.Values)))
		}
		grades[value], below, previous = float64(len(graded.Values)-1), below+counts[k], band
	}
	for i, x := range c.Data {
		if !math.IsNaN(x) {
			graded.Data[i] = grades[x]
		}
	}
	if len(graded.Values) == 2 {
		graded.Type = mechanism.Binary
	}
	return graded
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
