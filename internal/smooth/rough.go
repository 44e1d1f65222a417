package smooth

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The shapes that an input has in a rough curve, scale and interaction.
const roughCurve, roughScale, roughMargin = 8, 5, 4

const (
	roughCost      = 3 // that a term must earn
	roughTolerance = 2
)

// Rough is [Fit] on a short, fixed schedule with coarser terms, for a search
// that must score thousands of sets of inputs. It ignores Index, Links and
// Noise. It also returns about how much evidence each input accounts for.
func Rough(ctx context.Context, y []float64, inputs []*Input, opts Options) (Estimate, []float64, error) {
	s := newSample(y, inputs, opts.Weights)
	f, err := outline(ctx, s, form{}, opts)
	if err != nil {
		return Estimate{}, nil, err
	}
	if opts.Warp && len(inputs) > 0 && f.spreadFollowsLevel() {
		warped, err := outline(ctx, s, form{warped: true}, opts)
		if err != nil {
			return Estimate{}, nil, err
		}
		if warped.estimateEvidence(Robust) > f.estimateEvidence(Robust) {
			f = warped
		}
	}
	f.fillIn(opts)
	f.noise = Robust
	if err := f.settle(ctx, roughTolerance, 2); err != nil {
		return Estimate{}, nil, err
	}
	worths := f.worths()
	return f.estimate(Robust), worths, nil
}

// outline fits an additive equation under Gaussian noise. It starts with a
// curve of every input, which is quicker than waiting for each to be proposed.
func outline(ctx context.Context, s sample, shape form, opts Options) (*fitter, error) {
	f, err := newFitter(s, shape, opts)
	if err != nil {
		return nil, err
	}
	f.location.hasty = true
	for j, in := range s.inputs {
		if waves := in.curves(firstWave, roughCurve); opts.Curves && len(waves) > 0 {
			f.location.add(f.location.newTerm(roughCost-1, factor{j, waves}))
		}
	}
	sweeps := 1
	if shape.warped {
		sweeps = 4
	}
	return f, f.settle(ctx, roughTolerance, sweeps)
}

// spreadFollowsLevel tests whether the residuals' size depends on the fitted
// value, as it must if the response needs a warp.
func (f *fitter) spreadFollowsLevel() bool {
	const threshold = 14 // of a chi-square with two degrees of freedom
	f.standardise()
	mean := stat.Mean(f.location.eta, f.weights)
	sizes, distances := f.slope, f.bend
	for i, e := range f.e {
		sizes[i], distances[i] = min(math.Abs(e), 3), math.Abs(f.location.eta[i]-mean)
	}
	trend, bend := stat.Correlation(sizes, f.location.eta, f.weights), stat.Correlation(sizes, distances, f.weights)
	return f.total*(trend*trend+bend*bend) > threshold
}

// fillIn drops the curves that fall short, and admits at once every interaction
// and every term of the scale that would pay.
func (f *fitter) fillIn(opts Options) {
	location, scale := f.location, f.scale
	location.inspect(f.ofLocation)
	var products []*block
	if opts.Interactions {
		products = location.payers(location.roughProducts())
	}
	if opts.Scale {
		for i, weight := range f.weights {
			f.leverage[i] = weight * (1 - f.spare()/f.total)
		}
		scale.inspect(f.ofScale)
		scale.blocks = append(scale.blocks, scale.payers(scale.roughSingles(len(f.inputs)))...)
	}
	location.blocks = append(slices.DeleteFunc(location.blocks, func(b *block) bool {
		return b.cost > 0 && location.system.worth(b) < b.cost
	}), products...)
	f.joinScale()
	location.evaluate()
}

func (r *Regression) roughProducts() (proposals []proposal) {
	for _, pair := range r.promisingPairs() {
		down, across := r.inputs[pair[0]], r.inputs[pair[1]]
		if down.distinct > 1 && across.distinct > 1 && down.size()*across.size() <= mostEntries/64 {
			product := r.newTerm(roughCost, factor{pair[0], down.margin(roughMargin)}, factor{pair[1], across.margin(roughMargin)})
			proposals = r.propose(proposals, []*block{product})
		}
	}
	return proposals
}

// roughSingles proposes a line or a curve in each of the first inputs.
func (r *Regression) roughSingles(inputs int) (proposals []proposal) {
	for j := range inputs {
		var terms []*block
		for _, shapes := range r.margins(j, roughScale) {
			terms = append(terms, r.newTerm(roughCost, factor{j, shapes}))
		}
		proposals = r.propose(proposals, terms)
	}
	return proposals
}

// payers returns the best term of each proposal, where it would earn its cost.
func (r *Regression) payers(proposals []proposal) (payers []*block) {
	if len(proposals) == 0 {
		return nil
	}
	for k, rest := range r.remainders(proposals) {
		var best *block
		most := 0.0
		for _, t := range proposals[k].terms {
			if gain := rest.appraise(t, proposals[k].whole) - t.cost; gain > most {
				best, most = t, gain
			}
		}
		if best != nil {
			payers = append(payers, best)
		}
	}
	return payers
}

// worths returns, after a step, the evidence of each input's strongest term.
func (f *fitter) worths() []float64 {
	worths := make([]float64, len(f.inputs))
	for _, b := range slices.Concat(f.location.blocks[1:], f.scale.blocks[1:]) {
		worth := f.location.system.worth(b)
		for _, own := range b.Factors {
			worths[own.Input] = max(worths[own.Input], worth)
		}
	}
	return worths
}
