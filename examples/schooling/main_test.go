package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/causalflow/causalflow/scm/table"
)

func TestCardsEstimate(t *testing.T) {
	dir := os.Getenv("CAUSALFLOW_DATA")
	if dir == "" {
		t.Skip("CAUSALFLOW_DATA is not set")
	}
	data, err := table.ReadFile(filepath.Join(dir, "data", "effects", "card", "card.csv"))
	if err != nil {
		t.Fatal(err)
	}
	// With linear covariates the method is the textbook's, which gives 0.132.
	for k, want := range map[int][2]float64{1: {0.13, 0.02}, 2: {0.132, 0.001}} {
		r, err := analyses[k].effect(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(r.Value-want[0]) > want[1] || r.High-r.Low > 0.3 || r.Low < 0 {
			t.Errorf("%s: got %+v, want %v ± %v in a positive interval under 0.3 wide", analyses[k].name, r.Estimate, want[0], want[1])
		}
	}
}
