package main

import (
	"math"
	"testing"

	"github.com/causalflow/causalflow/scm"
)

func TestRoutesBeatAdjustment(t *testing.T) {
	s := settings{rows: 1000, models: 1, blockFlow: scm.NoBlockFlow, seed: 1}
	for experiment, d := range map[int]design{0: instruments()[0], 200: experiments()[0]} {
		truth, err := d.effect()
		if err != nil {
			t.Fatal(err)
		}
		scores, err := s.try(t.Context(), d, truth, experiment, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []method{effect, intervention, counterfactual} {
			if got, ok := scores[m]; !ok || math.Abs(got.miss) > 0.15 || scores[adjustment].miss < 0.4 {
				t.Errorf("%s: method %d is off by %+v, and adjustment by %v", d.name, m, got, scores[adjustment].miss)
			}
		}
	}
}
