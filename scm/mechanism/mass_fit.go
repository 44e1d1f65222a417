package mechanism

import (
	"context"
	"fmt"
	"slices"
)

// fitMasses fits an amount or a bounded variable, with a point mass at each edge that needs one.
func fitMasses(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
	like, _ := opts.Like.(*massed)
	for _, upper := range []bool{false, true} {
		e, ok := edgeOf(child.Variable, upper)
		if ok && (child.Type == ZeroInflated || like != nil && like.edge == e || e.rowsAt(child.Data, opts.Weights) > 0) {
			return e.fit(ctx, child, parents, opts, fitMasses)
		}
	}
	if like != nil {
		opts.Like = nil
	}
	return fitContinuous(ctx, child, parents, opts)
}

func (e edge) rowsAt(x, weights []float64) (rows float64) {
	for i, value := range x {
		if value == e.at {
			rows += weightOf(weights, i)
		}
	}
	return rows
}

func weightOf(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

type fitFunc func(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error)

// fit learns which rows are at the edge, and has fitRest learn the others.
func (e edge) fit(ctx context.Context, child Column, parents []Column, opts Options, fitRest fitFunc) (*massed, error) {
	off, total := Column{gateOf(child.Variable), make([]float64, len(child.Data))}, 0.0
	var rows []int
	for i, x := range child.Data {
		if weight := weightOf(opts.Weights, i); x != e.at && weight > 0 {
			off.Data[i], rows, total = 1, append(rows, i), total+weight
		}
	}
	gateOpts, restOpts := Options{Weights: opts.Weights}, opts
	if opts.Family == Linear {
		gateOpts.Family = Linear
	}
	if like, ok := opts.Like.(*massed); ok && like.edge == e {
		gateOpts.Like, restOpts.Like = like.gate, like.rest
	}
	gate, err := fitOrdinal(ctx, off, parents, gateOpts)
	if err != nil {
		return nil, err
	}
	rest, restParents := Column{restOf(child.Variable), pick(child.Data, rows)}, slices.Clone(parents)
	if total < 3 || e.shift == 0 && slices.Min(rest.Data) == slices.Max(rest.Data) {
		if restOpts.Like != nil { // These rows, perhaps a fold, say nothing new of the rest.
			return &massed{e, gate, restOpts.Like}, nil
		}
		return nil, fmt.Errorf("too few of its values differ from %g; try --type '%s=ordinal'", e.at, child.Name)
	}
	for i := range rest.Data {
		rest.Data[i] -= e.shift
	}
	for j, parent := range parents {
		restParents[j].Data = pick(parent.Data, rows)
	}
	if opts.Weights != nil {
		restOpts.Weights = pick(opts.Weights, rows)
	}
	m := &massed{edge: e, gate: gate}
	m.rest, err = fitRest(ctx, rest, restParents, restOpts)
	return m, err
}

func pick(values []float64, rows []int) []float64 {
	picked := make([]float64, len(rows))
	for k, i := range rows {
		picked[k] = values[i]
	}
	return picked
}

// fewestForHurdle is the least number of zeros, and of other counts, that can have laws of their own.
const fewestForHurdle = 20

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
		return fitHurdle(ctx, child, parents, opts)
	}
	plain, err := fitSteps(ctx, child.Data, false, parents, opts)
	if err != nil {
		return nil, err
	}
	zeros, rows := edge{}.rowsAt(child.Data, opts.Weights), 0.0
	for i := range child.Data {
		rows += weightOf(opts.Weights, i)
	}
	if opts.Like != nil || len(parents) == 0 || min(zeros, rows-zeros) < max(fewestForHurdle, rows/50) {
		return plain, nil
	}
	split, err := fitHurdle(ctx, child, parents, opts)
	if err != nil || split.evidence > plain.evidence {
		return split, err
	}
	return plain, nil
}

func fitHurdle(ctx context.Context, child Column, parents []Column, opts Options) (hurdle, error) {
	e, _ := edgeOf(child.Variable, false)
	var evidence float64
	m, err := e.fit(ctx, child, parents, opts, func(ctx context.Context, child Column, parents []Column, opts Options) (Mechanism, error) {
		rest, err := fitSteps(ctx, child.Data, true, parents, opts)
		evidence = rest.evidence
		return rest, err
	})
	if err != nil {
		return hurdle{}, err
	}
	return hurdle{m, pedigree{evidence: evidence + m.gate.evidence}}, nil
}
