package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// design returns the named columns followed by one of ones.
func design(data *table.Table, names []string) *mat.Dense {
	x := mat.NewDense(data.Rows(), len(names)+1, slices.Repeat([]float64{1}, data.Rows()*(len(names)+1)))
	for j, name := range names {
		x.SetCol(j, study.Numbers(data, name))
	}
	return x
}

// leastSquares returns the slopes and then the intercept.
func leastSquares(data *table.Table, child string, parents []string) *mat.VecDense {
	var (
		svd          mat.SVD
		coefficients mat.VecDense
	)
	svd.Factorize(design(data, parents), mat.SVDThin)
	svd.SolveVecTo(&coefficients, mat.NewVecDense(data.Rows(), study.Numbers(data, child)), svd.Rank(1e-10))
	return &coefficients
}

func linearEquation(name string, parents []string, coefficients []float64) scm.Node {
	return scm.Equation(name, parents, func(p []float64, z float64) float64 {
		return floats.Dot(coefficients[:len(p)], p) + coefficients[len(p)] + z
	})
}

// randomLinear joins five variables by a chain and half of the other edges.
func randomLinear(rng *rand.Rand) *scm.Model {
	var nodes []scm.Node
	for j := range 5 {
		var (
			parents []string
			slopes  []float64
		)
		for i, earlier := range nodes {
			if i == j-1 || rng.IntN(2) == 0 {
				parents, slopes = append(parents, earlier.Name), append(slopes, math.Copysign(0.3+0.7*rng.Float64(), rng.NormFloat64()))
			}
		}
		nodes = append(nodes, linearEquation("x"+strconv.Itoa(j+1), parents, append(slopes, 0)))
	}
	return simulate.Must(nodes...)
}

// linear compares with least squares where that is the best that can be done.
func (s *settings) linear(ctx context.Context, out io.Writer) error {
	const seeds = 10
	var ours, theirs float64
	for seed := range uint64(seeds) {
		p, err := simulateProblem(ctx, randomLinear(rand.New(rand.NewPCG(seed, 0))), s.rows, seed)
		if err != nil {
			return err
		}
		e, err := p.errorOf(ctx, mechanism.Auto)
		if err != nil {
			return err
		}
		var nodes []scm.Node
		for _, name := range p.train.Names() {
			parents := p.graph.Parents(name)
			nodes = append(nodes, linearEquation(name, parents, leastSquares(p.train, name, parents).RawVector().Data))
		}
		answers, err := p.answer(ctx, simulate.Must(nodes...))
		if err != nil {
			return err
		}
		ours, theirs = ours+e/seeds, theirs+p.score(answers)/seeds
	}
	fmt.Fprintf(out, "## Linear Gaussian models\n\nLeast squares: %.4f. Default: %.4f. Ratio: %.2f.\n", theirs, ours, ours/theirs)
	return nil
}

// infantHealth compares the errors of row effects on the IHDP replications.
func infantHealth(ctx context.Context, out io.Writer, dir string) error {
	var (
		covariates []string
		ratios     []float64
	)
	for j := range 25 {
		covariates = append(covariates, "x"+strconv.Itoa(j+1))
	}
	results := study.NewTable("Replication", "Least squares per arm", "Default", "Ratio")
	for replication := 1; replication <= 5; replication++ {
		data, err := table.ReadFile(filepath.Join(dir, fmt.Sprintf("ihdp_%d.csv", replication)))
		if err != nil {
			return err
		}
		effects, err := rowEffects(ctx, data, covariates)
		if err != nil {
			return err
		}
		truth, root := study.Numbers(data, "mu1"), math.Sqrt(float64(data.Rows()))
		floats.Sub(truth, study.Numbers(data, "mu0"))
		ours, theirs := floats.Distance(effects, truth, 2)/root, floats.Distance(armEffects(data, covariates), truth, 2)/root
		ratios = append(ratios, ours/theirs)
		results.Add(replication, fmt.Sprintf("%.2f", theirs), fmt.Sprintf("%.2f", ours), fmt.Sprintf("%.2f", ours/theirs))
	}
	fmt.Fprint(out, "## IHDP\n\n")
	results.Print(out)
	printRatios(out, ratios)
	return nil
}

// rowEffects returns each row's expected outcome if treated, less that if not.
func rowEffects(ctx context.Context, data *table.Table, covariates []string) ([]float64, error) {
	graph, err := dag.Parse(strings.Join(append(slices.Clip(covariates), "treatment", ""), " -> y_factual;"))
	if err != nil {
		return nil, err
	}
	model, err := scm.Fit(ctx, data, graph, scm.Options{})
	if err != nil {
		return nil, err
	}
	values, err := model.Read(data)
	if err != nil {
		return nil, err
	}
	treatment, _ := model.Index("treatment")
	outcome, _ := model.Index("y_factual")
	var means [2][]float64
	for arm := range means {
		values[treatment], means[arm] = slices.Repeat([]float64{float64(arm)}, data.Rows()), make([]float64, data.Rows())
		model.Given(outcome, values).Mean(means[arm])
	}
	return floats.SubTo(means[1], means[1], means[0]), nil
}

// armEffects is rowEffects by a least-squares fit to each arm.
func armEffects(data *table.Table, covariates []string) []float64 {
	var arms [2][]int
	for row, arm := range study.Numbers(data, "treatment") {
		arms[int(arm)] = append(arms[int(arm)], row)
	}
	var gap, effects mat.VecDense
	gap.SubVec(leastSquares(data.Take(arms[1]), "y_factual", covariates), leastSquares(data.Take(arms[0]), "y_factual", covariates))
	effects.MulVec(design(data, covariates), &gap)
	return effects.RawVector().Data
}
