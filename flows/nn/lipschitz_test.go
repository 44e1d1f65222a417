package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/flows/ad"
)

func TestLipschitzActivationsAreTightlyBounded(t *testing.T) {
	tape, at := ad.NewTape(ad.Float64), -10.0
	x := tape.Generate(1, 20_000, func() float64 { at += 0.001; return at })
	for i, a := range lipschitzActivations {
		_, slope := a.curve(x.Shift(a.shift), true)
		squared := slope.Square()
		if a.mirrored {
			_, other := a.curve(x.Neg().Shift(a.shift), true)
			squared = squared.Add(other.Square())
		}
		if steepest := math.Sqrt(slices.Max(squared.Values())) / a.bound; steepest > 1 || steepest < 0.99 {
			t.Errorf("activation %d has the Lipschitz constant %v", i, steepest)
		}
	}
}

func TestLipschitzNetworksContractAtAnyParameters(t *testing.T) {
	const points = 20
	rng, tape := rand.New(rand.NewPCG(1, 2)), ad.NewTape(ad.Float64)
	var steepest float64
	for trial := range 200 {
		dim := 1 + rng.IntN(3)
		options := LipschitzOptions{Hidden: []int{1 + rng.IntN(3), 2}[:rng.IntN(3)], Activation: LipschitzActivation(trial % 4), Dense: trial%8 < 4}
		network := NewLipschitz(dim, 1, options, rng)
		for _, p := range network.Params() {
			p.Set(ad.NewParam(p.Rows(), p.Cols(), func() float64 { return 3 * rng.NormFloat64() }).Values())
		}
		tape.Reset()
		_, jacobian := network.On(tape, tape.Generate(1, points, rng.NormFloat64)).Linearize(tape.Generate(dim, points, rng.NormFloat64))
		var rows []*ad.Tensor
		for i := range dim {
			rows = append(rows, jacobian.Row(i))
		}
		for matrix := range slices.Chunk(ad.Concat(rows...).Transpose().Values(), dim*dim) {
			var svd mat.SVD
			svd.Factorize(mat.NewDense(dim, dim, matrix), mat.SVDNone)
			steepest = max(steepest, svd.Values(nil)[0])
		}
	}
	if steepest > Contraction+1e-12 || steepest < 0.95 {
		t.Errorf("the largest norm of a Jacobian is %v, and the bound %v", steepest, Contraction)
	}
}
