package smooth

import (
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A surface is a sum of terms collapsed into one table for each input and each pair.
type surface struct {
	constant float64
	reads    []bool      // by input
	curves   [][]float64 // by input
	sheets   []*sheet
}

type sheet struct {
	down, across int // inputs
	simd.Matrix[float64]
}

// newSurface takes the inner terms, or the others.
func newSurface(axes []*axis, terms []term, inner bool) *surface {
	s := &surface{reads: make([]bool, len(axes)), curves: make([][]float64, len(axes))}
	for _, t := range terms {
		if t.Inner != inner {
			continue
		}
		for _, f := range t.Factors {
			s.reads[f.Input] = true
		}
		switch len(t.Factors) {
		case 0:
			s.constant += t.Coefficients[0]
		case 1:
			j := t.Factors[0].Input
			if s.curves[j] == nil {
				s.curves[j] = make([]float64, axes[j].size())
			}
			axes[j].combine(s.curves[j], t.Factors[0].Shapes, t.Coefficients)
		default:
			s.addSheet(axes, t)
		}
	}
	return s
}

// combine adds a weighted sum of shapes to table.
func (a *axis) combine(table []float64, shapes []int, coefficients []float64) {
	table = table[:a.points()]
	if shapes == nil {
		simd.Add(table, table, coefficients)
	}
	for k, s := range shapes {
		simd.Axpy(table, coefficients[k], a.Shapes[s])
	}
}

func (s *surface) addSheet(axes []*axis, t term) {
	down, across := t.Factors[0], t.Factors[1]
	a, b := axes[down.Input], axes[across.Input]
	at := slices.IndexFunc(s.sheets, func(h *sheet) bool { return h.down == down.Input && h.across == across.Input })
	if at < 0 {
		at = len(s.sheets)
		table := simd.Dense(make([]float64, a.size()*b.size()), a.size(), b.size())
		s.sheets = append(s.sheets, &sheet{down.Input, across.Input, table})
	}
	curve := make([]float64, b.size())
	for k, shape := range down.Shapes {
		clear(curve)
		b.combine(curve, across.Shapes, t.Coefficients[k*len(across.Shapes):])
		for point, height := range a.Shapes[shape] {
			simd.Axpy(s.sheets[at].Row(point), height, curve)
		}
	}
}

func (s *surface) eval(out []float64, cells func(input int) []cell) {
	simd.Fill(out, s.constant)
	for j, curve := range s.curves {
		if curve == nil {
			continue
		}
		at := cells(j)[:len(out)]
		for i := range at {
			out[i] += at[i].at(curve)
		}
	}
	for _, h := range s.sheets {
		down, across := cells(h.down)[:len(out)], cells(h.across)[:len(out)]
		for i := range out {
			d, a := down[i].reined(), across[i].reined()
			rows := h.Data[d.first*h.Stride:]
			out[i] += (d.weights[0]*a.at(rows) + d.weights[1]*a.at(rows[h.Stride:])) +
				(d.weights[2]*a.at(rows[2*h.Stride:]) + d.weights[3]*a.at(rows[3*h.Stride:]))
		}
	}
}
