package causal

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	// poorOverlap is the share of unsupported rows that earns a warning.
	poorOverlap = 0.05
	// A level is unlikely below this probability, or an eighth of its overall share if that is less.
	unlikelyLevel = 0.025
	// A numeric treatment's noise is unlikely beyond the first size, and unseen beyond the second.
	unlikelyNoise, unseenNoise = 3, 5
)

// overlap marks the rows that had little chance of one of the two treatments,
// and refuses if most had none.
func (s *study) overlap(assignment mechanism.Conditional, p cohort) (*Overlap, error) {
	n := len(s.rows)
	o := &Overlap{marks: make([]bool, n)}
	judge, tolerated := s.judgeAmount, 0.9
	if s.hasArms() {
		judge, tolerated, o.Propensity = s.judgeLevel, 0.5, chances(assignment, s.to, n)
	}
	unseen := make([]float64, n)
	for _, t := range []float64{s.from, s.to} {
		rare, absent := judge(assignment, t)
		for i := range n {
			o.marks[i] = o.marks[i] || rare(i)
			unseen[i] = max(unseen[i], array.Indicator(absent(i)))
		}
	}
	o.Unsupported = floats.Dot(p.shares, array.Of(n, func(i int) float64 { return array.Indicator(o.marks[i]) }))
	o.Poor = o.Unsupported > poorOverlap
	pair := fmt.Sprintf("%s = %s and %s", s.Treatment, s.treatment.Spell(s.from), s.treatment.Spell(s.to))
	if share := floats.Dot(p.shares, unseen); share > tolerated && !s.Extrapolate && !s.notes.settled {
		remedy := "compare other values"
		if s.hasArms() && !s.OnTreated {
			remedy = "ask for the effect --on-treated"
		}
		return nil, fmt.Errorf("no overlap between %s: for %.0f%% of the rows nothing alike got one of the two, so any answer would be a guess; "+
			"%s, keep only comparable rows, or pass --extrapolate to get one anyway", pair, 100*share, remedy)
	}
	if o.Poor {
		s.warnf("poor overlap between %s: %.0f%% of the rows had almost no chance of one of the two, so their effects are extrapolated; "+
			"the output marks them as unsupported", pair, 100*o.Unsupported)
	}
	return o, nil
}

// judgeLevel finds a level absent from rows that were less likely to get it than any that did.
func (s *study) judgeLevel(assignment mechanism.Conditional, t float64) (rare, absent func(row int) bool) {
	chance := chances(assignment, t, len(s.rows))
	got := array.Where(len(s.rows), func(i int) bool { return s.treatment.Data[i] == t })
	share, least := float64(len(got))/float64(len(s.rows)), slices.Min(array.Pick(chance, got))
	absent = func(i int) bool { return chance[i] < min(least, share/4) }
	return func(i int) bool { return chance[i] < min(unlikelyLevel, share/8) }, absent
}

// judgeAmount goes by the noise that a row would need to get the amount. One
// beyond the data's edge has passed the limit on distance, and is only rare.
func (s *study) judgeAmount(assignment mechanism.Conditional, t float64) (rare, absent func(row int) bool) {
	if t < floats.Min(s.treatment.Data) || t > floats.Max(s.treatment.Data) {
		return anyRow, func(int) bool { return false }
	}
	noise, _ := noiseBehind(assignment, constant(t, len(s.rows)))
	return func(i int) bool { return math.Abs(noise[i]) > unlikelyNoise }, func(i int) bool { return math.Abs(noise[i]) > unseenNoise }
}

// noiseBehind returns the mean and the variance of the noise behind each row's
// value. A continuous value fixes its noise, and a discrete one leaves a range.
func noiseBehind(given mechanism.Conditional, values []float64) (mean, variance []float64) {
	const nodes = 32
	mean, variance = make([]float64, len(values)), make([]float64, len(values))
	for k := range nodes {
		noise := constant(normal.Quantile((float64(k)+0.5)/nodes), len(values))
		given.Abduct([][]float64{noise}, values)
		for i, z := range noise {
			gap := z - mean[i]
			mean[i] += gap / float64(k+1)
			variance[i] += gap * (z - mean[i]) / nodes
		}
	}
	return mean, variance
}
