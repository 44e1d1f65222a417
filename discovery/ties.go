package discovery

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	mostGrades   = 11  // a column with no more values than this is discrete
	largestShare = 0.2 // and so is one with more of its rows on one value
	sweeps       = 5   // of the Gibbs sampler that spreads ties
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
			v.doubt = heaps(values, counts)
			v.standardise()
			continuous = append(continuous, newCoarse(v.Data))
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

// heaps returns the nats that a density could gain from values far commoner
// than their neighbours, such as a ceiling or a favourite round number.
func heaps(values []float64, counts []int) (nats float64) {
	last := len(values) - 1
	reach := (values[last] - values[0]) / 64 // half the finest detail of a density
	for k, count := range counts {
		neighbours := 0
		if k > 0 {
			neighbours = counts[k-1]
		}
		if k < last {
			neighbours = max(neighbours, counts[k+1])
		}
		excess := float64(count - neighbours)
		if excess < 2*math.Sqrt(float64(count)) {
			continue
		}
		from, _ := slices.BinarySearch(values, values[k]-reach)
		to, _ := slices.BinarySearch(values, values[k]+reach)
		near := float64(total(counts[from:max(to, k+1)]))
		gain := near*math.Log(near/(near-excess)) - excess
		if k == 0 || k == last {
			gain = 2 * (gain + excess) // a density can place an edge far more finely
		}
		nats += gain
	}
	return nats
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// A coarse column has a cell around each tied value, in which the true value lay.
type coarse struct {
	data  []float64
	cells []cell
}

type cell struct {
	row       int
	low, high float64
}

func newCoarse(data []float64) coarse {
	const widest = 0.7 // standard deviations
	values, counts := tally(data)
	r := coarse{data: data}
	for i, x := range data {
		k, found := slices.BinarySearch(values, x)
		if !found || counts[k] < 2 {
			continue
		}
		width := widest
		if k > 0 {
			width = min(width, x-values[k-1])
		}
		if k+1 < len(values) {
			width = min(width, values[k+1]-x)
		}
		r.cells = append(r.cells, cell{i, x - width/2, x + width/2})
	}
	return r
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
