package autoregressive_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

var graph = [][]int{{3}, {0, 4}, {1}, {}, {}} // 3 → 0 → 1 → 2 and 4 → 1

func TestEachDimensionDependsOnExactlyItsParents(t *testing.T) {
	for name, c := range map[string]struct {
		order   autoregressive.Order
		parents [][]int
	}{
		"natural":  {autoregressive.Natural(3), [][]int{{}, {0}, {0, 1}}},
		"reversed": {autoregressive.Alternating(3, 1), [][]int{{1, 2}, {2}, {}}},
		"sequence": {must(autoregressive.Sequence([]int{1, 2, 0})), [][]int{{1, 2}, {}, {1}}},
		"graph":    {must(autoregressive.Graph(graph)), graph},
	} {
		dim, network := len(c.parents), nn.Options{Hidden: []int{2, 9}, Activation: nn.Tanh}
		layer := autoregressive.New(c.order, 1, elementwise.Affine{}, network, rand.New(rand.NewPCG(1, 2)))
		tape := ad.NewTape(ad.Float64)
		x, context := tape.Watch(tape.Full(dim, 1, 0.3)), tape.Watch(tape.Full(1, 1, 0.2))
		y, _, err := layer.Forward(x, context)
		for j := range dim {
			if err != nil || tape.Backward(y.Row(j)) != nil || context.Grad().Values()[0] == 0 {
				t.Fatalf("%s: dimension %d does not see the context (%v)", name, j, err)
			}
			for i, slope := range x.Grad().Values() {
				if want := i == j || slices.Contains(c.parents[j], i); (slope != 0) != want {
					t.Errorf("%s: the slope of dimension %d in %d is %g", name, j, i, slope)
				}
			}
		}
	}
}

func TestEveryOrderAndNetworkConforms(t *testing.T) {
	for name, c := range map[string]struct {
		order   autoregressive.Order
		context int
		network nn.Options
	}{
		"graph":       {must(autoregressive.Graph(graph)), 0, nn.Options{Hidden: []int{7, 7}}},
		"wide":        {must(autoregressive.Sequence([]int{4, 0, 3, 1, 2})), 2, nn.Options{Hidden: []int{150, 70}}},
		"linear":      {autoregressive.Natural(5), 0, nn.Options{}},
		"weight norm": {autoregressive.Natural(5), 0, nn.Options{Hidden: []int{8}, WeightNorm: true}},
		"one-blob":    {autoregressive.Natural(5), 1, nn.Options{Hidden: []int{8}, OneBlob: 3, Activation: nn.SiLU}},
	} {
		t.Run(name, func(t *testing.T) {
			flowtest.Bijector(t, 5, c.context, func(rng *rand.Rand) flows.Bijector {
				return autoregressive.New(c.order, c.context, elementwise.Affine{}, c.network, rng)
			}, flowtest.Options{})
		})
	}
}

func TestBadOrdersAreRefused(t *testing.T) {
	for _, sequence := range [][]int{{0, 0}, {1, 2}, {-1, 0}} {
		if _, err := autoregressive.Sequence(sequence); err == nil {
			t.Errorf("the order %v was accepted", sequence)
		}
	}
	for _, parents := range [][][]int{{{0}}, {{1}, {0}}, {{}, {2}}} {
		if _, err := autoregressive.Graph(parents); err == nil {
			t.Errorf("the graph %v was accepted", parents)
		}
	}
}

// Only the natural order can fit the curve, so the mixture is within log 2 of the truth and half its draws follow the curve.
func TestEnsembleMixesItsOrders(t *testing.T) {
	rng, orders := rand.New(rand.NewPCG(1, 2)), []autoregressive.Order{autoregressive.Alternating(2, 1), autoregressive.Natural(2)}
	ensemble := must(autoregressive.NewEnsemble(orders, 0, elementwise.Affine{}, nn.Options{Hidden: []int{24}}, rng))
	x, truth := flowtest.Curved(2000, 1)
	reports := must(ensemble.Fit(t.Context(), x, nil, flows.Options{}))
	got := stat.Mean(must(ensemble.LogDensity(t.Context(), x, nil)), nil)
	if average := -(reports[0].Loss + reports[1].Loss) / 2; got < average || got < truth-math.Ln2 || got > truth {
		t.Errorf("the mean log-density is %.3f; the members' is %.3f and the truth %.3f", got, average, truth)
	}
	draws := must(ensemble.Sample(t.Context(), 20000, nil, rng))
	own := must(ensemble.LogDensity(t.Context(), draws, nil))
	var mass float64 // of a unit square, by importance sampling
	for i, logDensity := range own {
		if a, b := draws[0][i], draws[1][i]; math.Abs(a) < 0.5 && b > 0.5 && b < 1.5 {
			mass += math.Exp(-logDensity) / float64(len(own))
		}
	}
	if math.Abs(mass-1) > 0.1 {
		t.Errorf("the draws do not follow the density: a unit square has the area %.2f", mass)
	}
}
