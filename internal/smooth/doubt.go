package smooth

import (
	"cmp"
	"errors"
	"slices"
)

const (
	// mostDoubts bounds the terms that were left out but still widen the posterior.
	mostDoubts = 4
	// leastChance is that of a form too unlikely to move a 95% interval.
	leastChance = 0.02
)

// A rival is a model of another form that the data do not rule out.
type rival struct {
	Chance float64 `json:"chance"`
	Model  *Model  `json:"equation"`
}

// rivalOf returns nil if the rival's fit failed, which is no reason to lose the winner's.
func rivalOf(estimate Estimate, chance float64, err error) *rival {
	if err != nil {
		return nil
	}
	return &rival{chance, estimate.Model}
}

func (r *rival) validate(levels []int) error {
	switch {
	case r == nil:
		return nil
	case r.Model == nil || r.Model.Rival != nil || !(r.Chance > 0 && r.Chance < 1):
		return errors.New("a rival needs a chance between 0 and 1, and an equation with no rival of its own")
	}
	return r.Model.Validate(levels)
}

// nearMisses follows the last step. It returns the terms that the data hint at,
// but that did not earn their place: the best for each input or pair.
func (r *Regression) nearMisses(likelihood Likelihood) (misses []*block) {
	r.inspect(likelihood)
	clear(r.dropped)
	proposals := r.proposals()
	if len(proposals) == 0 {
		return nil
	}
	gains := map[*block]float64{}
	byGain := func(a, b *block) int { return cmp.Compare(gains[b], gains[a]) }
	for k, rest := range r.remainders(proposals) {
		for _, t := range proposals[k].terms {
			gains[t] = rest.appraise(t, proposals[k].whole)
		}
		if best := slices.MinFunc(proposals[k].terms, byGain); gains[best] > 0 {
			best.setPrior(best.Precisions[0] / 8) // it is off by all of its size, and not only by its error
			misses = append(misses, best)
		}
	}
	slices.SortStableFunc(misses, byGain)
	return misses[:min(len(misses), mostDoubts)]
}

// doubt finds the posterior as if the fit had its doubts among its terms. Their
// coefficients stay at zero, so that they widen intervals and change no estimate.
func (r *Regression) doubt(likelihood Likelihood) {
	if len(r.doubts) == 0 {
		return
	}
	kept := r.blocks
	r.blocks = slices.Concat(kept, r.doubts)
	r.inspect(likelihood)
	r.blocks = kept
}
