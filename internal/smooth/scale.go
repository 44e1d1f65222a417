package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A scaleFit moves the coefficients of a varying scale within the location's
// steps. Under skewed noise the two compete for the same rows, and updating
// them in turn would take hundreds of sweeps. All its methods do nothing on nil.
type scaleFit struct {
	*fitter
	// drift shifts the noise, and so the response by a multiple of the scale. The
	// noise's density takes it over after each step.
	drift *block
	// drifts is false under a Gaussian loss, whose mean cannot take anything over.
	drifts bool
	// coupling is the change of location that a change of log-scale resembles most.
	coupling, sizes []float64
	// grain is a trace of noise that every row is taken to have. Without it the
	// scale would shrink without end wherever the response is tied or exact.
	grain float64
}

func newScaleFit(f *fitter) *scaleFit {
	return &scaleFit{
		fitter: f, drift: newBlock(1, 4), coupling: make([]float64, len(f.y)), sizes: make([]float64, len(f.y)),
		grain: 0.03 * math.Exp(simd.Dot(f.weights, f.scale.eta)/f.total),
	}
}

// squeeze is the square of the grain in units of a row's scale.
func (j *scaleFit) squeeze(i int) float64 {
	if j == nil {
		return 0
	}
	return j.grain * j.grain * j.over[i] * j.over[i]
}

func (j *scaleFit) parts() []*block {
	if j == nil {
		return nil
	}
	if !j.drifts {
		return j.scale.blocks
	}
	return append(slices.Clip(j.scale.blocks), j.drift)
}

func (j *scaleFit) ownInputs() []*Input {
	if j == nil {
		return nil
	}
	return j.scale.inputs
}

func (j *scaleFit) evaluate() {
	if j != nil {
		j.scale.evaluate()
	}
}

// correction is what the leverages and the grain add to the log-likelihood.
func (j *scaleFit) correction() (sum float64) {
	if j == nil {
		return 0
	}
	for i, weight := range j.weights {
		sum -= weight * j.squeeze(i) / 2
	}
	return sum + simd.Dot(j.leverage, j.scale.eta)
}

// prepare follows ofLocation, and builds the scale's own normal equations.
func (j *scaleFit) prepare() {
	if j == nil {
		return
	}
	j.drifts = j.noise == Learned && j.loss != nil
	expected, r := j.loss.information(), j.scale
	for i, e := range j.e {
		pull, bend := -e*j.slope[i], max(-j.bend[i], 0)
		r.score[i] = j.weights[i]*(pull-1+j.squeeze(i)) + j.leverage[i]
		r.curvature[i] = j.weights[i] * (expected.scale + max(pull, 0) + e*e*bend + 4*j.squeeze(i)) / 2
		j.sizes[i] = 1 / j.over[i]
		j.coupling[i] = j.sizes[i] * (expected.cross + e*bend) / (expected.location + bend)
	}
	r.accumulate(nil)
}

func (j *scaleFit) fill(x matrix, inputs []*Input, start, from, to int) {
	if j == nil {
		return
	}
	for _, b := range j.scale.blocks {
		b.fill(x, inputs, from-start, to-start)
		b.multiply(x, j.coupling[from:to])
	}
	if j.drifts {
		copy(x.Row(j.drift.at), j.sizes[from:to])
	}
}

// amend puts the scale's own normal equations in their place in the joint ones.
func (j *scaleFit) amend(s *system) {
	if j == nil {
		return
	}
	own, at := j.scale.system, j.scale.blocks[0].at
	copy(s.gradient[at:], own.gradient)
	for k := range own.gradient {
		copy(s.gram.Row(at + k)[at:], own.gram.Row(k))
	}
}
