package main

import (
	"math"
	"strings"
	"testing"
)

func TestEveryDesignComesNearItsTruth(t *testing.T) {
	s := settings{sets: 1, rows: 400, seed: 1}
	for _, d := range designs() {
		trials, err := s.repeat(t.Context(), d)
		if err != nil {
			t.Fatalf("%s: %v", d.name, err)
		}
		for k, q := range d.quantities {
			if e := trials[k][0]; !(math.Abs(e.Value-q.truth) < e.High-e.Low) {
				t.Errorf("%s, %s: got %+v, far from %v", d.name, q.name, e.Estimate, q.truth)
			}
		}
	}
}

func TestReportHasARowForEachQuantity(t *testing.T) {
	var out strings.Builder
	s := settings{sets: 3, rows: 200, only: "^mediation$"}
	if err := s.run(t.Context(), &out); err != nil || strings.Count(out.String(), "| mediation |") != 2 {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
