package scm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/region"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	supportRows = 4096 // outline a region well enough
	// supportLevels is how many of a category's levels get a coordinate; the rest count as one.
	supportLevels = 8
)

// A Summary describes a variable's column in the fitted data.
type Summary struct {
	Observed int     `json:"observed"`
	Missing  int     `json:"missing"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	Mean     float64 `json:"mean"`
	SD       float64 `json:"sd"`
}

// Far reports whether x lies beyond the data's edge by more than their whole range.
func (s Summary) Far(x float64) bool {
	span := s.Max - s.Min
	return s.Observed > 0 && (x < s.Min-span || x > s.Max+span)
}

func summarise(column []float64) Summary {
	var s Summary
	squares := 0.0
	for _, x := range column {
		if math.IsNaN(x) {
			s.Missing++
			continue
		}
		s.Observed++
		if s.Observed == 1 {
			s.Min, s.Max = x, x
		}
		s.Min, s.Max = min(s.Min, x), max(s.Max, x)
		gap := x - s.Mean
		s.Mean += gap / float64(s.Observed)
		squares += gap * (x - s.Mean)
	}
	s.SD = math.Sqrt(squares / float64(max(1, s.Observed-1)))
	return s
}

// A support outlines the combinations of a variable's parents that the data hold.
type support struct {
	// Levels has, for each parent, the levels with a coordinate of their own,
	// or none if the parent's value is its coordinate.
	Levels [][]float64    `json:"levels"`
	Region *region.Region `json:"region"`
}

// WithSupport returns the model with the summaries and the support of the
// given data, as [Fit] records them. It lets a model from [New] tell when an
// intervention leaves the data behind.
func (m *Model) WithSupport(ctx context.Context, data *table.Table) (*Model, error) {
	values, err := m.Read(data)
	if err != nil {
		return nil, err
	}
	informed := *m
	informed.nodes = slices.Clone(m.nodes)
	return &informed, informed.survey(ctx, values)
}

func (m *Model) survey(ctx context.Context, values Values) error {
	return parallel.For(ctx, len(m.nodes), func(j int) error {
		m.nodes[j].Summary, m.nodes[j].support = summarise(values[j]), m.outline(j, values)
		return nil
	})
}

func (m *Model) outline(j int, values Values) *support {
	n := &m.nodes[j]
	if len(n.parents) == 0 || n.Mechanism.Noises() == 0 {
		return nil
	}
	s := &support{Levels: make([][]float64, len(n.parents))}
	for k, parent := range n.parents {
		if m.nodes[parent].Type == mechanism.Unordered {
			s.Levels[k] = commonest(m.nodes[parent].Values, values[parent])
		}
	}
	var points [][]float64
	rows := values.Rows()
	for k := range min(rows, supportRows) {
		if i := k * rows / min(rows, supportRows); !n.lacksParent(values, i) {
			points = append(points, s.point(nil, n, values, i))
		}
	}
	// With few complete rows there is no outline to trust, and the ranges alone decide.
	if len(points) == 0 || len(points) < 10+2*len(points[0]) {
		return nil
	}
	s.Region = region.Fit(points)
	return s
}

func commonest(levels, column []float64) []float64 {
	counts := make([]int, len(levels))
	for _, x := range column {
		if !math.IsNaN(x) {
			counts[int(x)]++
		}
	}
	levels = slices.Clone(levels)
	slices.SortStableFunc(levels, func(a, b float64) int { return cmp.Compare(counts[int(b)], counts[int(a)]) })
	return levels[:min(len(levels), supportLevels)]
}

// point appends the coordinates of a row's parents.
func (s *support) point(into []float64, n *node, values Values, row int) []float64 {
	for k, parent := range n.parents {
		x := values[parent][row]
		if len(s.Levels[k]) == 0 {
			into = append(into, x)
		}
		for _, level := range s.Levels[k] {
			into = append(into, 0)
			if x == level {
				into[len(into)-1] = 1
			}
		}
	}
	return into
}

func (s *support) validate(n *node) error {
	if len(s.Levels) != len(n.parents) || s.Region == nil {
		return errors.New("its support does not match its parents")
	}
	dims := 0
	for _, levels := range s.Levels {
		dims += max(1, len(levels))
	}
	return s.Region.Validate(dims)
}

// Unsupported reports which units' values after some actions rest on
// extrapolation: a mechanism had to take parents, singly or in combination,
// that are unlike any it was fitted to, or a value of its own far beyond them all.
func (m *Model) Unsupported(before, after Values) []bool {
	outside := make([]bool, after.Rows())
	moved := make([]bool, len(after))
	var point []float64
	for j := range m.nodes {
		n := &m.nodes[j]
		moved[j] = !sharesMemory(before[j], after[j])
		if !n.follows(moved) || !moved[j] || n.Mechanism.Noises() == 0 {
			continue
		}
		for i := range outside {
			if outside[i] || n.sameParents(before, after, i) || n.lacksParent(after, i) {
				continue
			}
			outside[i] = n.Summary.Far(before[j][i]) || m.outOfRange(n, before, after, i)
			if !outside[i] && n.support != nil {
				point = n.support.point(point[:0], n, after, i)
				outside[i] = !n.support.Region.Contains(point)
			}
		}
	}
	return outside
}

func (m *Model) outOfRange(n *node, before, after Values, row int) bool {
	for _, parent := range n.parents {
		seen, x := &m.nodes[parent].Summary, after[parent][row]
		if seen.Far(before[parent][row]) || seen.Observed > 0 && x != before[parent][row] && (x < seen.Min || x > seen.Max) {
			return true
		}
	}
	return false
}

// sharesMemory is how [World.Predict] shows that a column has not changed.
func sharesMemory(a, b []float64) bool { return len(a) == 0 || &a[0] == &b[0] }
