package linear

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/internal/array"
)

// A frame is a set of local coordinates in which the constraints hold and the
// parameters' units do not matter.
type frame struct {
	unit []float64 // of each parameter: about its standard error
	// tangents has a row for each direction that the constraints leave open, in
	// those units. It is empty of columns if there is no constraint.
	tangents matrix
	// correction is the shortest move, in those units, to where the constraints hold.
	correction []float64
}

// units returns the parameters' units under the information. They never grow
// past earlier ones, so that a parameter which loses its influence cannot fly off.
func units(information matrix, earlier []float64) []float64 {
	unit := make([]float64, information.Rows)
	for k := range unit {
		unit[k] = 1 / math.Sqrt(math.Abs(information.at(k, k)))
		if earlier != nil {
			unit[k] = min(unit[k], earlier[k])
		} else if math.IsInf(unit[k], 0) {
			unit[k] = 1
		}
	}
	return unit
}

// frameAt reports false if a constraint has no value or no slope at the parameters.
func (l *layout) frameAt(parameters, unit []float64) (frame, bool) {
	const redundant = 1e-7
	f := frame{unit: unit, correction: make([]float64, len(unit))}
	if len(l.constraints) == 0 {
		return f, true
	}
	results, gradients := l.linearise(parameters, unit)
	misses, normals := results[len(l.definitions):], gradients.rows(len(l.definitions), len(results))
	for i := range misses {
		floats.Mul(normals.row(i), unit)
		switch length := floats.Norm(normals.row(i), 2); {
		case math.IsNaN(length+misses[i]) || math.IsInf(length+misses[i], 0) || length == 0 && misses[i] != 0:
			return f, false
		case length > 0:
			floats.Scale(1/length, normals.row(i))
			misses[i] /= length
		}
	}
	var svd mat.SVD
	if len(unit) == 0 || !svd.Factorize(mat.NewDense(normals.Rows, normals.Cols, normals.Data), mat.SVDThinU|mat.SVDFullV) {
		return f, len(unit) == 0
	}
	var v mat.Dense
	svd.VTo(&v)
	rank := svd.Rank(redundant)
	f.tangents = over(v.RawMatrix().Data, len(unit), len(unit)).transpose().rows(rank, len(unit))
	if rank > 0 {
		svd.SolveVecTo(mat.NewVecDense(len(unit), f.correction), mat.NewVecDense(len(misses), misses), rank)
		floats.Scale(-1, f.correction)
	}
	// Constraints that contradict each other leave a miss that no move removes.
	left := floats.AddTo(misses, misses, normals.apply(f.correction))
	return f, floats.Norm(left, 2) < 1e-3*(1e-3+floats.Norm(f.correction, 2))
}

// restore moves parameters to where the constraints hold, by Newton's method.
func (l *layout) restore(parameters, unit []float64) ([]float64, bool) {
	const maxSteps, near = 50, 1e-8
	parameters = slices.Clone(parameters)
	for range maxSteps {
		f, ok := l.frameAt(parameters, unit)
		if !ok {
			break
		}
		distance := floats.Norm(f.correction, 2)
		floats.Add(parameters, floats.MulTo(f.correction, f.correction, unit))
		if distance < near {
			return parameters, true
		}
	}
	return nil, false
}

func (l *layout) constraintError() error {
	var texts []string
	for _, c := range l.constraints {
		texts = append(texts, c.Left.Text+" == "+c.Right.Text)
	}
	return fmt.Errorf("found no values at which the constraints hold (%s); check that they agree with each other "+
		"and with the fixed values, or give start() values that satisfy them", strings.Join(texts, "; "))
}

func (f frame) constrained() bool { return f.tangents.Cols > 0 }

// dimension is the number of parameters, less the independent constraints.
func (f frame) dimension() int {
	if f.constrained() {
		return f.tangents.Rows
	}
	return len(f.unit)
}

// rescale multiplies each row and each column of a copy by its parameter's unit.
func (f frame) rescale(m matrix) matrix {
	m = m.clone()
	for k, unit := range f.unit {
		floats.Mul(m.row(k), f.unit)
		floats.Scale(unit, m.row(k))
	}
	return m
}

func (f frame) localGradient(gradient []float64) []float64 {
	floats.Mul(gradient, f.unit)
	if f.constrained() {
		return f.tangents.apply(gradient)
	}
	return gradient
}

func (f frame) localInformation(information matrix) matrix {
	if f.constrained() {
		return f.tangents.around(f.rescale(information))
	}
	return f.rescale(information)
}

// move returns the parameters after a local step.
func (f frame) move(parameters, step []float64) []float64 {
	if f.constrained() {
		step = f.tangents.transpose().apply(step)
	}
	moved := floats.MulTo(make([]float64, len(step)), step, f.unit)
	return floats.AddTo(moved, moved, parameters)
}

// covariance inverts the information under the constraints. It also returns
// the parameters that the information leaves undetermined: those whose variance
// the others inflate a hundred million times.
func (f frame) covariance(information matrix) (cov matrix, loose []int) {
	const ridge, mostInflation = 1e-12, 1e8
	cov = f.localInformation(information).addToDiagonal(ridge)
	if _, ok := cov.invertPositive(); !ok {
		return matrix{}, array.Span(0, len(f.unit))
	}
	if f.constrained() {
		cov = f.tangents.transpose().around(cov)
	}
	for k := range f.unit {
		if !(cov.at(k, k) < mostInflation) {
			loose = append(loose, k)
		}
	}
	return f.rescale(cov), loose
}
