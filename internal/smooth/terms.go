package smooth

import (
	"cmp"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
)

const (
	// widest bounds the coefficients of an interaction.
	widest = 100
	// screenedPairs is the number of pairs that a revision examines closely.
	screenedPairs = 6
)

// What a term must earn, in nats, so that few enter by chance.
const (
	termCost, pairCost = 2, 3
	sparseCost         = 1   // more in a sparse regression
	waveCost           = 0.5 // more for waves than for swells, which extrapolate better
)

// curves returns up to count curved shapes, from the first wave or the first
// swell on, and no more than the values can support.
func (in *Input) curves(first, count int) []int {
	end := shapeCount
	switch {
	case in.Levels > 0 || in.distinct < 3 || first == firstSwell && in.even:
		return nil
	case first == firstWave && in.even:
		first, end = first+1, firstSwell // the first wave is the line again
	case first < firstSwell:
		end = firstSwell
	}
	return array.Span(first, first+min(count, in.distinct-1, end-first))
}

// margin returns the shapes with which an input enters an interaction: a line
// and up to count-1 waves, or its levels.
func (in *Input) margin(count int) []int {
	switch {
	case in.distinct < 2:
		return nil
	case in.Levels > 0:
		return array.Span(0, len(in.Shapes))
	}
	return append([]int{lineShape}, in.curves(firstWave, count-1)...)
}

// order is the number of times that a shape changes sign, roughly.
func (in *Input) order(shape int) float64 {
	switch {
	case in.Levels > 0 || shape < firstWave:
		return 1
	case shape < firstSwell:
		return max(float64(shape-firstWave+1), 1.5)
	}
	return float64(shape - firstSwell + 2)
}

// newTerm returns a tuned block that must earn the given evidence.
func (r *Regression) newTerm(cost float64, factors ...factor) *block {
	squares := []float64{0}
	for _, f := range factors {
		var next []float64
		for _, sum := range squares {
			for _, shape := range f.Shapes {
				order := r.inputs[f.Input].order(shape)
				next = append(next, sum+order*order)
			}
		}
		squares = next
	}
	b := newBlock(len(squares), 1, factors...)
	b.tuned, b.cost, b.decay, b.excess = true, cost, usualDecay, r.excessOf(factors)
	if slices.Max(squares) > squares[0] {
		for _, sum := range squares {
			b.roughness = append(b.roughness, math.Log(sum/squares[0])/2)
		}
	}
	b.setPrior(1)
	return b
}

// addLinearTerms adds the terms that stay whatever the evidence. The graph says
// that each input matters, so with few inputs these are hardly shrunk: a weak
// effect keeps an honest interval, and a weak confounder is still adjusted for.
func (r *Regression) addLinearTerms() {
	kept := min(max(5/float64(len(r.inputs)), 0.15), 0.97)
	for j, in := range r.inputs {
		var b *block
		switch {
		case in.distinct < 2 || in.is(Optional|OfScale):
			continue
		case in.Levels > fewLevels:
			b = newBlock(in.Levels, 1, factor{Input: j})
			b.tuned, b.leastKept = true, 0.01
		case in.is(Unshrunk):
			b = newBlock(len(in.margin(1)), vague, factor{j, in.margin(1)})
		default:
			b = r.newTerm(0, factor{j, in.margin(1)})
			b.leastKept = kept * min(1, 4/float64(b.width()))
		}
		if r.terms.Logs && in.hasLog() {
			b.Factors[0].Shapes[0] = logShape
		}
		r.add(b)
	}
}

func (in *Input) hasLog() bool {
	return in.Levels == 0 && in.distinct > 2 && in.Shapes[logShape] != nil
}

// A proposal is a set of columns, and the terms that could be made of some of them.
type proposal struct {
	whole *block
	terms []*block
}

func (r *Regression) proposals() []proposal {
	var all []proposal
	for j, in := range r.inputs {
		if !r.pure || j == r.indexInput() {
			all = r.propose(all, r.singles(j, in))
		}
		if r.index != nil && j != r.indexInput() {
			inner := r.singles(j, in)
			for _, b := range inner {
				b.Inner = true
			}
			all = r.propose(all, inner)
		}
	}
	if r.terms.Interactions {
		for _, pair := range r.promisingPairs() {
			all = r.propose(all, r.products(pair[0], pair[1]))
		}
	}
	return all
}

// propose appends those of the terms, all on the same inputs, that the fit could still take.
func (r *Regression) propose(all []proposal, terms []*block) []proposal {
	terms = slices.DeleteFunc(terms, func(t *block) bool {
		name := t.name()
		return t.width() > widest || r.dropped[name] > 1 ||
			slices.ContainsFunc(r.blocks, func(b *block) bool { return b.name() == name })
	})
	if len(terms) == 0 {
		return all
	}
	factors, width := slices.Clone(terms[0].Factors), 1
	for f := range factors {
		var shapes []int
		for _, t := range terms {
			shapes = append(shapes, t.Factors[f].Shapes...)
		}
		slices.Sort(shapes)
		factors[f].Shapes = slices.Compact(shapes)
		width *= len(factors[f].Shapes)
	}
	whole := newBlock(width, 1, factors...)
	whole.Inner = terms[0].Inner
	return append(all, proposal{whole, terms})
}

// A name identifies a term whatever its width.
type name [2]struct {
	input, first   int
	several, inner bool
}

func (b *block) name() (n name) {
	for k, f := range b.Factors {
		n[k].input, n[k].first, n[k].several = f.Input+1, f.Shapes[0], len(f.Shapes) > 1
		n[k].inner = b.Inner
	}
	return n
}

// singles returns the terms in one input. With more inputs, more would pass by
// chance, so each must earn more.
func (r *Regression) singles(j int, in *Input) (terms []*block) {
	if in.is(OfScale) && !r.terms.Sparse {
		return nil
	}
	cost := termCost + math.Log(float64(len(r.inputs)))
	add := func(cost float64, shapes ...int) {
		if len(shapes) > 0 {
			terms = append(terms, r.newTerm(cost, factor{j, shapes}))
		}
	}
	width := 14
	if r.terms.Sparse {
		cost, width = cost+sparseCost, 8
	}
	if r.index != nil && j == r.indexInput() {
		cost = termCost // it is the first thing that one would try
	}
	if r.terms.Sparse || r.terms.Curves {
		add(cost, in.margin(1)...)
	}
	if !r.terms.Curves || in.Levels > 0 || in.distinct < 3 {
		return terms
	}
	if in.hasLog() {
		add(cost, logShape)
	}
	add(cost, in.curves(firstSwell, width/2)...)
	add(cost+waveCost, in.curves(firstWave, width)...)
	return terms
}

// products returns the interactions of two inputs, each entering as a line or as a curve.
func (r *Regression) products(i, j int) (terms []*block) {
	inputs := float64(len(r.inputs))
	cost, width := pairCost+math.Log(inputs*(inputs-1)/2), 5
	if r.terms.Sparse {
		cost, width = cost+sparseCost, 3
	}
	if r.inputs[i].size()*r.inputs[j].size() > mostEntries/64 {
		return nil
	}
	for a, down := range r.margins(i, width) {
		for b, across := range r.margins(j, width) {
			terms = append(terms, r.newTerm(cost+0.5*float64(a+b), factor{i, down}, factor{j, across}))
		}
	}
	return terms
}

func (r *Regression) margins(j, width int) [][]int {
	line, curve := r.inputs[j].margin(1), r.inputs[j].margin(width)
	switch {
	case len(line) == 0:
		return nil
	case len(curve) == len(line) || !r.terms.Curves:
		return [][]int{line}
	}
	return [][]int{line, curve}
}

// category reports whether the values are levels, or as good as that.
func (in *Input) category() bool { return in.Levels > 0 || in.distinct == 2 }

func (r *Regression) mayInteract(i, j int) bool {
	a, b := r.inputs[i], r.inputs[j]
	if r.pure && (j != r.indexInput() || !a.category()) {
		return false
	}
	return a.distinct > 1 && b.distinct > 1 && !a.is(Alone) && !b.is(Alone)
}

// promisingPairs ranks the pairs of inputs by how far products of their
// smoothest shapes correlate with the score, and returns the best few.
func (r *Regression) promisingPairs() [][2]int {
	var pairs [][2]int
	for j := range r.inputs {
		for i := range j {
			if r.mayInteract(i, j) {
				pairs = append(pairs, [2]int{i, j})
			}
		}
	}
	if len(pairs) <= screenedPairs {
		return pairs
	}
	var shapes []*block
	for j, in := range r.inputs {
		margin := in.margin(3)
		shapes = append(shapes, newBlock(len(margin), 1, factor{j, margin}))
	}
	width := layOut(shapes, 0)
	pulls, sizes := newMatrix(width, width), newMatrix(width, width)
	r.eachTile(r.system, shapes, func(t tile) {
		x, scratch := view(t.x, r.system.width(), t.x.Rows, t.x.Cols), view(t.scratch, 0, width, t.x.Cols)
		for k := range width {
			simd.Mul(scratch.Row(k), x.Row(k), t.score)
		}
		simd.AddMatMulNT(pulls, scratch, x)
		for k := range width {
			simd.Mul(x.Row(k), x.Row(k), x.Row(k))
			simd.Mul(scratch.Row(k), x.Row(k), t.curvature)
		}
		simd.AddMatMulNT(sizes, scratch, x)
	})
	layOut(shapes, 0)
	promise := newMatrix(len(shapes), len(shapes))
	for _, pair := range pairs {
		down, across := shapes[pair[0]], shapes[pair[1]]
		for _, a := range array.Span(down.at, down.at+down.width()) {
			for _, b := range array.Span(across.at, across.at+across.width()) {
				pull := pulls.Row(a)[b]
				promise.Row(pair[0])[pair[1]] += max(pull*pull/(sizes.Row(a)[b]+1)-2, 0)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]int) int { return cmp.Compare(promise.Row(b[0])[b[1]], promise.Row(a[0])[a[1]]) })
	return pairs[:screenedPairs]
}
