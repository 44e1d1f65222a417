package linear

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// Model returns the fit as an ordinary model, whose queries infer the latent
// variables. Every variable is normal given its causes, except that an exogenous
// one with two values keeps them. A feedback loop or an improper fit is refused.
func (r *Result) Model(ctx context.Context) (*scm.Model, error) {
	if faults := r.top.faults(); faults != nil {
		return nil, fmt.Errorf("the fit is no causal model: %s", faults[0])
	}
	uncentred := r.top.centring()
	nodes := make([]scm.Node, len(r.top.names))
	// attenuation is the correlation between each variable's residual and its normal noise.
	attenuation := make([]float64, len(nodes))
	for v := range nodes {
		nodes[v], attenuation[v] = r.top.node(v, uncentred), 1
	}
	for _, v := range r.top.exogenous {
		column, err := mechanism.Infer(r.seen.source[v])
		if err != nil || column.Type != mechanism.Binary {
			continue
		}
		column.Data = r.seen.known(v, r.seen.rows)
		if nodes[v], attenuation[v], err = binaryRoot(ctx, column); err != nil {
			return nil, err
		}
	}
	var blocks []scm.Block
	for _, members := range r.top.noiseBlocks() {
		joint := correlations(r.top.noise.among(members), array.Pick(attenuation, members))
		blocks = append(blocks, scm.Block{Members: r.top.named(members), Correlation: joint.Data})
	}
	model, err := scm.New(nodes, blocks...)
	if err != nil {
		return nil, fmt.Errorf("the fit is no causal model: %w", err)
	}
	return model.WithSupport(ctx, r.data)
}

// causes returns the paths into a variable that are not fixed at zero.
func (l *layout) causes(v int) []cell {
	var paths []cell
	for _, c := range l.cells {
		if c.isPath() && c.row == v && (c.parameter != fixed || c.value != 0) {
			paths = append(paths, c)
		}
	}
	return paths
}

func (top maximum) node(v int, uncentred centring) scm.Node {
	n := scm.Node{Variable: mechanism.Variable{Name: top.names[v], Type: mechanism.Continuous}, Latent: v >= top.observed}
	equation := mechanism.Gaussian{Intercept: uncentred.intercept(v), Scale: math.Sqrt(top.noise.at(v, v))}
	paths := top.causes(v)
	var means []float64
	for _, c := range paths {
		n.Parents, equation.Slopes = append(n.Parents, top.names[c.col]), append(equation.Slopes, c.at(top.parameters))
		means = append(means, top.all.mean[c.col]+uncentred.offsets[c.col])
	}
	if !n.Latent {
		equation.Errors = [][]float64{append([]float64{equation.Scale / math.Sqrt(top.rows)}, make([]float64, len(paths))...)}
	}
	// An error in the slopes turns the equation about its causes' means.
	for _, e := range top.errorsOf(paths) {
		equation.Errors = append(equation.Errors, append([]float64{-floats.Dot(e, means)}, e...))
	}
	n.Mechanism = equation
	return n
}

// errorsOf splits the cells' uncertainty into independent parts. Constraints
// can make their covariance singular, so it has no Cholesky factor.
func (top maximum) errorsOf(cells []cell) [][]float64 {
	if len(cells) == 0 {
		return nil
	}
	cov, unit := mat.NewSymDense(len(cells), nil), make([]float64, len(cells))
	for i, a := range cells {
		for j, b := range cells[:i+1] {
			if a.parameter != fixed && b.parameter != fixed {
				unit[i] = top.unit[a.parameter]
				cov.SetSym(i, j, top.covariance.at(a.parameter, b.parameter)/(unit[i]*unit[j]))
			}
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(cov, true)
	eigen.VectorsTo(&vectors)
	var parts [][]float64
	for k, variance := range eigen.Values(nil) {
		if variance > 1e-10 {
			part := floats.MulTo(make([]float64, len(unit)), mat.Col(nil, k, &vectors), unit)
			parts = append(parts, floats.ScaleTo(part, math.Sqrt(variance), part))
		}
	}
	return parts
}

// binaryRoot also returns the correlation between the variable and the normal noise that it thresholds.
func binaryRoot(ctx context.Context, column mechanism.Column) (scm.Node, float64, error) {
	equation, err := mechanism.Fit(ctx, column, nil, mechanism.Options{})
	share := float64(floats.Count(func(x float64) bool { return x == column.Values[1] }, column.Data)) / float64(len(column.Data))
	attenuation := math.Exp(normal.LogPDF(normal.Quantile(share))) / math.Sqrt(share*(1-share))
	return scm.Node{Variable: column.Variable, Mechanism: equation}, attenuation, err
}

// correlations returns those of the noises behind residuals with the given
// covariances. It corrects for attenuation as far as a correlation matrix can.
func correlations(cov matrix, attenuation []float64) matrix {
	joint := cov.clone()
	for _, power := range []float64{1, 0.75, 0.5, 0.25, 0} {
		for a := range cov.Rows {
			for b := range a {
				scale := math.Sqrt(cov.at(a, a)*cov.at(b, b)) * math.Pow(attenuation[a]*attenuation[b], power)
				joint.setPair(a, b, cov.at(a, b)/scale)
			}
			joint.row(a)[a] = 1
		}
		if joint.isPositive() {
			break
		}
	}
	return joint
}
