package mechanism

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
)

// fitMasses fits an amount or a bounded variable. Its point masses either come
// of censoring or have laws of their own, whichever has more evidence.
func fitMasses(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	if like, ok := opts.Like.(censored); ok {
		model, err := like.model.Refit(ctx, child.Data, dataOf(parents), opts.Weights)
		return censored{model}, err
	}
	floor, ceiling := limitsOf(child.Variable)
	if opts.Like != nil || len(parents) == 0 || opts.Family.isNetwork() || !splits(child.Data, opts.Weights, floor, ceiling) {
		return fitEdges(ctx, subset{child, parents}, opts, math.Inf(-1))
	}
	rival, bar, err := fitCensored(ctx, child, parents, opts)
	if err != nil {
		return nil, err
	}
	m, err := fitEdges(ctx, subset{child, parents}, opts, bar)
	if errors.Is(err, errOutdone) {
		return rival, nil
	}
	return m, err
}

var errOutdone = errors.New("another equation has more evidence")

// fitEdges gives each edge that needs one a point mass, and the rest a density.
// It gives up if their evidence falls short of the bar.
func fitEdges(ctx context.Context, s subset, opts Options, bar float64) (Mechanism, error) {
	like, _ := opts.Like.(*massed)
	for _, upper := range []bool{false, true} {
		e, ok := edgeOf(s.child.Variable, upper)
		if !ok || s.child.Type != ZeroInflated && (like == nil || like.edge != e) && rowsAt(s.child.Data, opts.Weights, e.at) == 0 {
			continue
		}
		m, rest, restOpts, err := e.fitGate(ctx, s, opts)
		if err == nil && m.rest == nil {
			m.rest, err = fitEdges(ctx, rest, restOpts, bar-m.gate.evidence)
		}
		return m, err
	}
	if math.IsInf(bar, -1) {
		return fitContinuous(ctx, s.child, s.parents, opts)
	}
	estimate, err := fitSmoothly(ctx, s.child, s.parents, opts)
	switch {
	case err != nil:
		return nil, err
	case estimate.Evidence < bar:
		return nil, errOutdone
	case opts.Family == Auto:
		return orNetwork(ctx, &locationScale{estimate.Model}, s.child, s.parents, opts)
	}
	return &locationScale{estimate.Model}, nil
}

// rowsAt returns the weight of the rows that hold any of the values, or of all rows if none is given.
func rowsAt(x, weights []float64, values ...float64) (rows float64) {
	for i, value := range x {
		switch {
		case len(values) > 0 && !slices.Contains(values, value):
		case weights == nil:
			rows++
		default:
			rows += weights[i]
		}
	}
	return rows
}

// splits reports whether enough rows lie both at the values and elsewhere to tell how the two are related.
func splits(x, weights []float64, values ...float64) bool {
	at, all := rowsAt(x, weights, values...), rowsAt(x, weights)
	return min(at, all-at) >= max(15, all/100)
}

// spareRows is how many more rows than parents it takes for the values off an
// edge to depend on them. Fewer would be fitted almost exactly.
const spareRows = 8

// fitGate learns which rows are at the edge, and returns the others with the
// options for fitting them. If they are too few, as in a fold, the rest of
// an earlier fit stands in.
func (e edge) fitGate(ctx context.Context, s subset, opts Options) (m *massed, rest subset, restOpts Options, err error) {
	off := Column{gateOf(s.child.Variable), make([]float64, len(s.child.Data))}
	var rows []int
	for i, x := range s.child.Data {
		if x != e.at && (opts.Weights == nil || opts.Weights[i] > 0) {
			off.Data[i], rows = 1, append(rows, i)
		}
	}
	m, rest, restOpts = &massed{edge: e}, rowsOf(rows, s.child, s.parents), opts
	if opts.Family != Linear {
		opts.Family = Auto
	}
	if like, ok := opts.Like.(*massed); ok && like.edge == e {
		opts.Like, restOpts.Like = like.gate, like.rest
	} else {
		opts.Like, restOpts.Like = nil, nil
	}
	if m.gate, err = fitOrdinal(ctx, off, s.parents, opts); err != nil {
		return nil, rest, restOpts, err
	}
	rest.child.Variable = restOf(s.child.Variable)
	for i := range rows {
		rest.child.Data[i] -= e.shift
	}
	if opts.Weights != nil {
		restOpts.Weights = array.Pick(opts.Weights, rows)
	}
	total := rowsAt(rest.child.Data, restOpts.Weights)
	if restOpts.Like == nil && total < float64(spareRows+len(s.parents)) {
		for _, parent := range rest.parents {
			clear(parent.Data) // a constant parent gets no terms
		}
	}
	if x := rest.child.Data; total < 3 || e.shift == 0 && slices.Min(x) == slices.Max(x) {
		m.rest = restOpts.Like
		if m.rest == nil {
			err = fmt.Errorf("too few of its values differ from %g; try --type '%s=ordinal'", e.at, s.child.Name)
		}
	}
	return m, rest, restOpts, err
}

// A hurdle is a count whose zeros have a law of their own.
type hurdle struct {
	*massed
	pedigree
}

// fitCount gives the zeros a law of their own if the evidence is for it.
func fitCount(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	if like, ok := opts.Like.(hurdle); ok {
		opts.Like = like.massed
	}
	if _, ok := opts.Like.(*massed); ok {
		return fitHurdle(ctx, subset{child, parents}, opts)
	}
	plain, err := fitSteps(ctx, child.Data, false, parents, opts)
	if err != nil || opts.Like != nil || len(parents) == 0 || !splits(child.Data, opts.Weights, 0) {
		return plain, err
	}
	split, err := fitHurdle(ctx, subset{child, parents}, opts)
	if err != nil || split.evidence > plain.evidence {
		return split, err
	}
	return plain, nil
}

func fitHurdle(ctx context.Context, s subset, opts Options) (hurdle, error) {
	e, _ := edgeOf(s.child.Variable, false)
	m, rest, opts, err := e.fitGate(ctx, s, opts)
	if err != nil || m.rest != nil {
		return hurdle{massed: m}, err
	}
	above, err := fitSteps(ctx, rest.child.Data, true, rest.parents, opts)
	m.rest = above
	return hurdle{m, pedigree{evidence: m.gate.evidence + above.evidence}}, err
}
