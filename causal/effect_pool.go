package causal

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
)

// numbers lists the findings' estimates, and their numbers that have no interval.
func (f *Findings) numbers() (estimates []*Estimate, plain []*float64) {
	estimates = []*Estimate{&f.Estimate}
	if f.MeanFrom != nil {
		estimates = append(estimates, f.MeanFrom, f.MeanTo)
	}
	for k := range f.Shares {
		estimates = append(estimates, &f.Shares[k].Estimate)
	}
	for k := range f.Groups {
		estimates = append(estimates, &f.Groups[k].Estimate)
	}
	for k := range f.Curve {
		estimates = append(estimates, &f.Curve[k].Mean, &f.Curve[k].Effect)
	}
	for k := range f.Quantiles {
		q := &f.Quantiles[k]
		estimates, plain = append(estimates, &q.Estimate), append(plain, &q.From, &q.To)
	}
	if m := f.Mediation; m != nil {
		estimates = append(estimates, &m.Direct, &m.Indirect)
	}
	for _, p := range f.probabilities() {
		estimates, plain = append(estimates, &p.Estimate), append(plain, &p.Bounds.Low, &p.Bounds.High)
	}
	if s := f.Sensitivity; s != nil {
		for k := range s.Trace {
			estimates = append(estimates, &s.Trace[k].Estimate)
		}
	}
	return estimates, plain
}

func (f *Findings) probabilities() []*Probability {
	if c := f.Causation; c != nil {
		return []*Probability{&c.Necessity, &c.Sufficiency, &c.Both}
	}
	return nil
}

// pool folds the findings of all fillings into the first.
func (s *study) pool(all []*Findings) *Findings {
	found, count := all[0], float64(len(all))
	if len(all) == 1 {
		return found
	}
	estimates, plain := found.numbers()
	versions := make([][]Estimate, len(estimates))
	for at, other := range all {
		theirs, theirPlain := other.numbers()
		for k, e := range theirs {
			versions[k] = append(versions[k], *e)
		}
		for k, value := range theirPlain {
			*plain[k] += (*value - *plain[k]) / float64(at+1)
		}
		if at > 0 && found.RowEffects != nil {
			floats.Add(found.RowEffects, other.RowEffects)
		}
	}
	floats.Scale(1/count, found.RowEffects)
	for k, e := range estimates {
		*e = s.rubin(versions[k])
	}
	for _, p := range found.probabilities() {
		p.Low, p.High = max(p.Low, 0), min(p.High, 1)
	}
	return found
}

// rubin adds the spread between fillings to the error within them. It widens
// each side by itself, since an interval need not be symmetric.
func (s *study) rubin(versions []Estimate) Estimate {
	count := float64(len(versions))
	value, between := stat.MeanVariance(array.Of(len(versions), func(k int) float64 { return versions[k].Value }), nil)
	between *= 1 + 1/count
	var within, below, above float64
	for _, e := range versions {
		within += e.SE * e.SE / count
		below += (e.Value - e.Low) * (e.Value - e.Low) / count
		above += (e.High - e.Value) * (e.High - e.Value) / count
	}
	if between == 0 {
		return Estimate{value, value - math.Sqrt(below), value + math.Sqrt(above), math.Sqrt(within)}
	}
	certain := s.critical(math.Inf(1))
	excess := 1 + within/between
	unsure := s.critical((count-1)*excess*excess) / certain
	side := func(square float64) float64 { return unsure * math.Sqrt(square+certain*certain*between) }
	return Estimate{value, value - side(below), value + side(above), math.Sqrt(within + between)}
}
