package smooth

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	knotCount = 33
	// sampleSize bounds the number of values that place the knots.
	sampleSize = 8192
)

// sortedSample returns x in order or, when it is long, a regular sample of it
// that keeps both extremes.
func sortedSample(x []float64) []float64 {
	stride := (len(x) + sampleSize - 1) / sampleSize
	sample := make([]float64, 0, min(len(x), sampleSize)+2)
	for i := 0; i < len(x); i += stride {
		sample = append(sample, x[i])
	}
	if stride > 1 {
		sample = append(sample, floats.Min(x), floats.Max(x))
	}
	slices.Sort(sample)
	return sample
}

// quantile interpolates, so that negating the values negates the result.
func quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	k := int(whole)
	return sorted[k] + part*(sorted[min(k+1, len(sorted)-1)]-sorted[k])
}

// A spacing puts knots at equal steps of asinh((x - centre) / width), which is
// x itself for a large width and like a logarithm for a small one.
type spacing struct{ centre, width float64 }

func (s spacing) position(x float64) float64 { return math.Asinh((x - s.centre) / s.width) }

func (s spacing) logGap(x float64) float64 { return math.Log(math.Hypot(x-s.centre, s.width)) }

// merit rewards a spacing for crowding knots where the values lie, and charges
// it for distortion, under which simple curves stop being simple.
func (s spacing) merit(probes []float64, low, high float64) float64 {
	merit := -math.Log(s.position(high) - s.position(low))
	for _, x := range probes {
		merit -= s.logGap(x) / float64(len(probes))
	}
	return merit - 0.15*(max(s.logGap(low), s.logGap(high))-math.Log(s.width))
}

// placeKnots spans the sorted values, and reports whether the steps are equal.
func placeKnots(sorted []float64) (knots []float64, even bool) {
	low, high := sorted[0], sorted[len(sorted)-1]
	probes := make([]float64, 16)
	for k := range probes {
		probes[k] = quantile(sorted, (float64(k)+0.5)/float64(len(probes)))
	}
	spread := probes[12] - probes[3]
	if spread == 0 {
		spread = (high - low) / 4
	}
	best, most := spacing{}, -math.Log(high-low)
	for _, centre := range []float64{low, quantile(sorted, 0.5), high} {
		for width := 2 * spread; width > spread/100; width /= 2 {
			s := spacing{centre, width}
			if merit := s.merit(probes, low, high); merit > most+1e-9 {
				best, most = s, merit
			}
		}
	}
	knots = make([]float64, knotCount)
	if best.width == 0 {
		floats.Span(knots, low, high)
	} else {
		for k, position := range floats.Span(knots, best.position(low), best.position(high)) {
			knots[k] = best.centre + best.width*math.Sinh(position)
		}
	}
	knots[0], knots[knotCount-1] = low, high
	return knots, best.width == 0
}

// Waves and swells are orthogonal functions on the knots' positions, smoothest
// first, each with a mean square of one. Waves end straight, which keeps their
// products tame where there are no data. Swells can end bent, as powers do.
var (
	waves  = sync.OnceValue(func() [][]float64 { return eigenfunctions(1, -2, 1) })
	swells = sync.OnceValue(func() [][]float64 { return eigenfunctions(-1, 3, -3, 1) })
)

// eigenfunctions returns the polynomials that a difference leaves unpenalised,
// and then the eigenvectors of its penalty.
func eigenfunctions(difference ...float64) [][]float64 {
	degree := len(difference) - 1
	differences := mat.NewDense(knotCount-degree, knotCount, nil)
	for k := range knotCount - degree {
		copy(differences.RawRowView(k)[k:], difference)
	}
	var (
		penalty mat.SymDense
		eigen   mat.EigenSym
		vectors mat.Dense
	)
	penalty.SymOuterK(1, differences.T())
	eigen.Factorize(&penalty, true)
	eigen.VectorsTo(&vectors)
	all := make([][]float64, knotCount)
	for order := range all {
		wave := mat.Col(nil, order, &vectors)
		if order < degree {
			for k, t := range floats.Span(wave, -1, 1) {
				wave[k] = math.Pow(t, float64(order))
			}
		}
		if order == 2 {
			floats.AddConst(-floats.Sum(wave)/knotCount, wave)
		}
		floats.Scale(math.Sqrt(knotCount)/floats.Norm(wave, 2), wave)
		all[order] = wave
	}
	return all
}
