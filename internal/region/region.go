// Package region outlines where a cloud of points lies, as a union of
// ellipsoids, without keeping any of the points.
package region

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	maxEllipsoids = 16
	// Each ellipsoid averages at least this many points, so that it discloses none.
	fewestPoints = 10
	coverage     = 0.999
	// thinnest is the least variance in any direction, as a share of each coordinate's own.
	thinnest = 1e-4
)

// A Region is the points within Reach of one of its ellipsoids.
type Region struct {
	Ellipsoids []Ellipsoid `json:"ellipsoids"`
	// Reach is a squared Mahalanobis distance.
	Reach float64 `json:"reach"`
}

// An Ellipsoid measures distance from its centre in its own spread.
type Ellipsoid struct {
	Centre []float64 `json:"centre"`
	// Whitening is a lower triangle, row by row, that maps the spread to a sphere.
	Whitening []float64 `json:"whitening"`
}

// Fit outlines the points, each of which is a slice of coordinates.
func Fit(points [][]float64) *Region {
	dims := len(points[0])
	scale := make([]float64, dims)
	all := stack(points)
	for d := range scale {
		scale[d] = stat.PopStdDev(mat.Col(nil, d, all), nil)
		if scale[d] == 0 {
			scale[d] = 1
		}
	}
	r := new(Region)
	for _, cluster := range split(points, scale, maxEllipsoids) {
		r.Ellipsoids = append(r.Ellipsoids, enclose(cluster, scale))
	}
	distances := make([]float64, len(points))
	for i, point := range points {
		distances[i] = math.Inf(1)
		for _, e := range r.Ellipsoids {
			distances[i] = min(distances[i], e.distance(point, distances[i]))
		}
	}
	slices.Sort(distances)
	r.Reach = max(stat.Quantile(coverage, stat.Empirical, distances, nil), distuv.ChiSquared{K: float64(dims)}.Quantile(coverage))
	return r
}

// Contains reports whether the point lies in the region.
func (r *Region) Contains(point []float64) bool {
	return slices.ContainsFunc(r.Ellipsoids, func(e Ellipsoid) bool { return e.distance(point, r.Reach) <= r.Reach })
}

// Validate checks a region that was read from a file.
func (r *Region) Validate(dims int) error {
	misshapen := func(e Ellipsoid) bool { return len(e.Centre) != dims || len(e.Whitening) != dims*(dims+1)/2 }
	if slices.ContainsFunc(r.Ellipsoids, misshapen) {
		return errors.New("its region of support has the wrong size")
	}
	return nil
}

// distance may stop early once it exceeds the limit.
func (e Ellipsoid) distance(point []float64, limit float64) float64 {
	total, row := 0.0, e.Whitening
	for a := 0; a < len(point) && total <= limit; a++ {
		along := 0.0
		for b, weight := range row[:a+1] {
			along += weight * (point[b] - e.Centre[b])
		}
		total += along * along
		row = row[a+1:]
	}
	return total
}

func enclose(points [][]float64, scale []float64) Ellipsoid {
	dims, n := len(scale), float64(len(points))
	spread := mat.NewSymDense(dims, nil)
	if len(points) > 1 {
		stat.CovarianceMatrix(spread, stack(points), nil)
	}
	for d, s := range scale {
		// The ridge allows for a correlation that few points show by chance.
		spread.SetSym(d, d, spread.At(d, d)*(1+float64(dims)/(n*n))+thinnest*s*s)
	}
	var cholesky mat.Cholesky
	var whitening mat.TriDense
	cholesky.Factorize(spread) // Positive definite, thanks to the ridge.
	cholesky.LTo(&whitening)
	_ = whitening.InverseTri(&whitening) // It only warns of unlike units.
	e := Ellipsoid{Centre: centre(points)}
	for a := range dims {
		e.Whitening = append(e.Whitening, mat.Row(nil, a, &whitening)[:a+1]...)
	}
	return e
}

func centre(points [][]float64) []float64 {
	mean := make([]float64, len(points[0]))
	for _, point := range points {
		floats.AddScaled(mean, 1/float64(len(points)), point)
	}
	return mean
}

func stack(points [][]float64) *mat.Dense {
	return mat.NewDense(len(points), len(points[0]), slices.Concat(points...))
}
