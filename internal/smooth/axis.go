package smooth

import (
	"errors"
	"math"
	"slices"
)

// An axis holds the functions of one input from which terms are built.
//
// For a number, a shape lists a function's values at the knots. Between them
// the function is the cubic through the four nearest, and beyond them the line
// through the last two. For a category, a shape lists a value for each level.
type axis struct {
	Knots  []float64   `json:"knots,omitempty"`
	Levels int         `json:"levels,omitempty"`
	Shapes [][]float64 `json:"shapes,omitempty"`
}

// A cell places one value on an axis: any shape's value there is the weighted
// sum of its four entries from first on.
type cell struct {
	first   int
	weights [4]float64
}

// at reads a table that has been padded to the axis's size.
func (c *cell) at(table []float64) float64 {
	t := table[c.first : c.first+4 : c.first+4]
	return (c.weights[0]*t[0] + c.weights[1]*t[1]) + (c.weights[2]*t[2] + c.weights[3]*t[3])
}

// reined returns a cell that lies at most a few steps beyond the knots. The
// product of two extrapolations would otherwise grow as a square.
func (c *cell) reined() *cell {
	const reach = 4
	if t := c.weights[1]; t > reach+1 || t < -reach {
		t = min(max(t, -reach), reach+1)
		return &cell{c.first, [4]float64{1 - t, t}}
	}
	return c
}

// points is the number of entries in a shape.
func (a *axis) points() int { return len(a.Knots) + a.Levels }

// size is the length of a table in which every cell can read four entries.
func (a *axis) size() int { return a.points() + 3 }

func (a *axis) padded(shape []float64) []float64 {
	table := make([]float64, a.size())
	copy(table, shape)
	return table
}

// read sets out to a shape's value in each cell.
func (a *axis) read(out []float64, shape int, cells []cell) {
	table := a.padded(a.Shapes[shape])
	for i := range out {
		out[i] = cells[i].at(table)
	}
}

// A locator turns values into cells.
type locator struct {
	*axis
	// scales[k] holds the denominators of Lagrange's formula for knots k to k+3, inverted.
	scales [][4]float64
}

func (a *axis) locator() locator {
	scales := make([][4]float64, max(0, len(a.Knots)-3))
	for k := range scales {
		knots := a.Knots[k : k+4]
		for i := range 4 {
			scales[k][i] = 1
			for j := range 4 {
				if j != i {
					scales[k][i] /= knots[i] - knots[j]
				}
			}
		}
	}
	return locator{a, scales}
}

func (l locator) locate(cells []cell, x []float64) {
	if l.Levels > 0 {
		for i, v := range x {
			cells[i] = cell{first: max(0, min(int(v), l.Levels-1)), weights: [4]float64{1}}
		}
		return
	}
	knots, last := l.Knots, len(l.Knots)-1
	for i, v := range x {
		if i > 0 && v == x[i-1] { // as in the copies of an uncertain row
			cells[i] = cells[i-1]
			continue
		}
		k, c := interval(knots, v), &cells[i]
		if last < 3 || v < knots[0] || v > knots[last] {
			t := (v - knots[k]) / (knots[k+1] - knots[k])
			c.first, c.weights = k, [4]float64{1 - t, t}
			continue
		}
		k = max(0, min(k-1, last-3))
		near, scale := knots[k:k+4:k+4], &l.scales[k]
		d0, d1, d2, d3 := v-near[0], v-near[1], v-near[2], v-near[3]
		low, high := d0*d1, d2*d3
		c.first = k
		c.weights[0], c.weights[1] = scale[0]*d1*high, scale[1]*d0*high
		c.weights[2], c.weights[3] = scale[2]*d3*low, scale[3]*d2*low
	}
}

// interval returns the k for which knots k and k+1 lie around v, or nearest to it.
func interval(knots []float64, v float64) int {
	k := 0
	for n := len(knots) - 1; n > 1; n -= n / 2 {
		// The sign bit as a mask: random values would mispredict a branch.
		below := int(int64(math.Float64bits(v-knots[k+n/2])) >> 63)
		k += n / 2 &^ below
	}
	return k
}

// keeping returns a copy of a with only the given shapes, each in its place.
func (a *axis) keeping(used []int) *axis {
	kept := &axis{Knots: a.Knots, Levels: a.Levels}
	if len(used) == 0 {
		if a.Levels == 0 {
			kept.Knots = []float64{0, 1}
		}
		return kept
	}
	kept.Shapes = make([][]float64, slices.Max(used)+1)
	for _, s := range used {
		kept.Shapes[s] = a.Shapes[s]
	}
	if line := kept.Shapes[0]; len(kept.Shapes) == 1 && a.Levels == 0 {
		last := len(line) - 1
		kept.Knots, kept.Shapes[0] = []float64{a.Knots[0], a.Knots[last]}, []float64{line[0], line[last]}
	}
	return kept
}

func (a *axis) validate(levels int) error {
	switch {
	case a.Levels != levels || levels > 0 && len(a.Knots) > 0:
		return errors.New("an axis does not match its variable's levels")
	case levels == 0 && !increasing(a.Knots):
		return errors.New("an axis needs rising knots")
	}
	for _, shape := range a.Shapes {
		if shape != nil && len(shape) != a.points() {
			return errors.New("a shape does not match its axis")
		}
	}
	return nil
}

// increasing reports whether there are a sane number of knots, with gaps whose
// cubes neither vanish nor overflow.
func increasing(knots []float64) bool {
	for k := 1; k < len(knots); k++ {
		if gap := knots[k] - knots[k-1]; !(gap > 1e-100 && gap < 1e100) {
			return false
		}
	}
	return len(knots) >= 2 && len(knots) <= 8*knotCount
}
