package smooth

import (
	"cmp"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// Revise follows a step. It drops the terms that do not earn their place, adds
// those that would, and widens those that need finer shapes. It reports whether
// anything changed, and if so another step must follow.
func (r *Regression) Revise(likelihood Likelihood) bool {
	if r.frozen || r.terms == (Terms{Logs: r.terms.Logs}) {
		return false
	}
	if r.index != nil && r.indexMoved() {
		r.respaceIndex()
	}
	r.inspect(likelihood)
	r.measureClumps()
	leaving, joining := r.weaklings(), r.newcomers()
	for _, b := range leaving {
		r.dropped[b.name()]++
	}
	r.blocks = slices.DeleteFunc(r.blocks, func(b *block) bool { return slices.Contains(leaving, b) })
	widened := false
	for k, b := range r.blocks {
		if wider := r.widen(b); wider != nil {
			r.blocks[k], widened = wider, true
		}
	}
	for _, b := range joining {
		r.admit(b)
	}
	if len(leaving) > 0 {
		r.evaluate()
	}
	return widened || len(leaving)+len(joining) > 0
}

// weaklings returns terms that fall short of their cost.
func (r *Regression) weaklings() []*block {
	const slack = 0.5 // so that a term on the edge does not come and go
	shortfalls := map[*block]float64{}
	for _, b := range r.blocks {
		if b.cost > 0 {
			shortfalls[b] = b.cost - slack - r.system.worth(b)
		}
	}
	return r.apart(r.blocks, shortfalls)
}

// apart returns the terms with a positive merit, but of any that could stand in
// for each other only the best: each was judged as if the others did not change.
func (r *Regression) apart(terms []*block, merits map[*block]float64) (chosen []*block) {
	terms = slices.DeleteFunc(slices.Clone(terms), func(t *block) bool { return !(merits[t] > 0) })
	slices.SortStableFunc(terms, func(a, b *block) int { return cmp.Compare(merits[b], merits[a]) })
	for _, t := range terms {
		overlaps := func(other *block) bool {
			return r.derived(t) || r.derived(other) || slices.ContainsFunc(t.Factors, func(f factor) bool { return other.reads(f.Input) })
		}
		if !slices.ContainsFunc(chosen, overlaps) {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

// derived reports whether a term reads the index, which is made of all the other inputs.
func (r *Regression) derived(b *block) bool {
	return r.index != nil && b.reads(r.indexInput())
}

func (r *Regression) admit(b *block) {
	if len(b.Factors) == 1 && b.Factors[0].Shapes[0] <= logShape {
		// A line and a logarithm are rivals, and either may now shrink away.
		for _, rival := range r.blocks[1:] {
			if rival.Factors[0].Input == b.Factors[0].Input && rival.Inner == b.Inner {
				rival.leastKept = 0
			}
		}
	}
	r.add(b)
	if r.index != nil {
		r.hoist(b)
	}
}

// newcomers returns proposed terms that would raise the evidence.
func (r *Regression) newcomers() []*block {
	r.promise = 0
	proposals := r.proposals()
	if len(proposals) == 0 {
		return nil
	}
	var terms []*block
	gains := map[*block]float64{}
	for k, rest := range r.remainders(proposals) {
		for _, t := range proposals[k].terms {
			terms, gains[t] = append(terms, t), rest.appraise(t, proposals[k].whole)-t.cost
		}
	}
	terms = r.apart(terms, gains)
	for _, t := range terms {
		r.promise += gains[t]
	}
	return terms
}

// A remainder is the normal equations of new columns, less what the fit explains already.
type remainder struct {
	gram     matrix
	gradient []float64
}

func (r *Regression) remainders(proposals []proposal) []remainder {
	s := r.system
	wholes, rests := make([]*block, len(proposals)), make([]remainder, len(proposals))
	for k, p := range proposals {
		wholes[k] = p.whole
	}
	width := layOut(wholes, 0)
	gradient, cross, sums := make([]float64, width), newMatrix(width, s.width()), newMatrix(len(s.levels.mass), width)
	for k, b := range wholes {
		rests[k] = remainder{newMatrix(b.width(), b.width()), gradient[b.at:][:b.width()]}
	}
	r.eachTile(s, wholes, func(t tile) {
		z, weighted := view(t.x, s.width(), t.x.Rows, t.x.Cols), view(t.scratch, s.width(), t.x.Rows, t.x.Cols)
		weigh(weighted, z, gradient, t.score, t.curvature)
		simd.AddMatMulNT(cross, weighted, view(t.x, 0, s.width(), t.x.Cols))
		for k, b := range wholes {
			simd.AddMatMulNT(rests[k].gram, view(t.scratch, b.at, b.at+b.width(), t.x.Cols), view(t.x, b.at, b.at+b.width(), t.x.Cols))
		}
		if s.absorbed != nil {
			sumByLevel(sums, weighted, t.levels)
		}
	})
	layOut(wholes, 0)
	if s.absorbed != nil {
		means := s.levelMeans(sums, -1)
		simd.AddMatMulTN(cross, means, s.levels.sums)
		for level := range means.Rows {
			simd.Axpy(gradient, s.levelPull(level), means.Row(level))
		}
		for k, b := range wholes {
			simd.AddMatMulTN(rests[k].gram, columns(means, b.at, b.width()), columns(sums, b.at, b.width()))
		}
	}
	explained, negated := newMatrix(width, s.width()), newMatrix(width, s.width())
	simd.MatMul(explained, cross, s.root)
	simd.ScaleShift(negated.Data, explained.Data, -1, 0)
	for k := range gradient {
		gradient[k] += simd.Dot(negated.Row(k), s.pull)
	}
	for k, b := range wholes {
		simd.AddMatMulNT(rests[k].gram, view(negated, b.at, b.at+b.width(), s.width()), view(explained, b.at, b.at+b.width(), s.width()))
	}
	return rests
}

// appraise gives t, whose columns are among whole's, about its best prior, and
// returns the evidence that it would then add.
func (rest remainder) appraise(t, whole *block) float64 {
	// A curve may also start out rough, if that earns this much more.
	const roughStartCost = 5
	at := t.placesIn(whole)
	decays := []float64{t.decay}
	if t.roughness != nil && len(t.Factors) == 1 {
		decays = append(decays, leastDecay)
	}
	best, bestPrecision, bestDecay := 0.0, 1.0, t.decay
	work, pull := newMatrix(len(at), len(at)), make([]float64, len(at))
	for n, decay := range decays {
		t.decay = decay
		t.setPrior(1)
		largest := 0.0
		for k, place := range at {
			largest = max(largest, rest.gram.Row(place)[place]/t.Precisions[k])
		}
		// From a prior that leaves the term almost nothing, widen until the evidence falls.
		previous := math.Inf(-1)
		for precision := largest / 6; precision > leastPrecision; precision /= 8 {
			for k, place := range at {
				for m, other := range at[:k+1] {
					work.Row(k)[m] = rest.gram.Row(place)[other]
				}
				work.Row(k)[k] += precision * t.Precisions[k]
				pull[k] = rest.gradient[place]
			}
			logDet := cholesky(work)
			forward(work, pull)
			gain := (dotSelf(pull)/(1+t.excess)-logDet+sumLogs(t.Precisions)+float64(len(at))*math.Log(precision))/2 - roughStartCost*float64(n)
			if gain > best {
				best, bestPrecision, bestDecay = gain, precision, decay
			}
			if gain < previous && (best > 0 || gain < -8 || len(at) == 1) {
				break
			}
			previous = gain
		}
	}
	t.decay = bestDecay
	t.setPrior(bestPrecision)
	return best
}

// placesIn returns where each of b's columns is among those of a wider block on the same inputs.
func (b *block) placesIn(whole *block) []int {
	places := []int{0}
	for f, own := range b.Factors {
		var next []int
		shapes := whole.Factors[f].Shapes
		for _, place := range places {
			for _, shape := range own.Shapes {
				next = append(next, place*len(shapes)+slices.Index(shapes, shape))
			}
		}
		places = next
	}
	return places
}

// widen returns b with more shapes if it makes full use of its roughest, or else nil.
func (r *Regression) widen(b *block) *block {
	if b.roughness == nil {
		return nil
	}
	factors, width, stride := slices.Clone(b.Factors), b.width(), b.width()
	for f, own := range factors {
		count := len(own.Shapes)
		stride /= count
		roughest := 0.0
		for k, freedom := range b.freedom {
			if k/stride%count == count-1 {
				roughest = max(roughest, freedom)
			}
		}
		shapes := r.inputs[own.Input].margin(count + 3)
		if len(factors) == 1 {
			shapes = r.inputs[own.Input].curves(own.Shapes[0], count+9)
		}
		extends := count > 1 && len(shapes) > count && slices.Equal(own.Shapes, shapes[:count])
		if grown := width / count * len(shapes); extends && roughest > 0.3 && grown <= widest {
			factors[f].Shapes, width = shapes, grown
		}
	}
	if width == b.width() {
		return nil
	}
	wider := r.newTerm(b.cost, factors...)
	wider.Inner, wider.decay = b.Inner, b.decay
	wider.setPrior(b.Precisions[0])
	for k, place := range b.placesIn(wider) {
		wider.Coefficients[place] = b.Coefficients[k]
	}
	return wider
}
