package main

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestEachTargetDrawsFromItsDensity(t *testing.T) {
	const side, cell = 100, 2 * reach / 100
	points := grid(side)
	for _, target := range targets {
		var mass, entropy float64
		for _, score := range target.score(points) {
			share := math.Exp(score) * cell * cell
			mass, entropy = mass+share, entropy-share*score
		}
		drawn := -stat.Mean(target.score(target.sample(3000, rand.New(rand.NewPCG(1, 2)))), nil)
		if math.Abs(mass-1) > 0.01 || math.Abs(drawn-entropy) > 0.08 {
			t.Errorf("%s has the mass %.3f and the entropy %.3f, and its draws %.3f", target.name, mass, entropy, drawn)
		}
	}
}

func TestASmallGallery(t *testing.T) {
	var out strings.Builder
	s := settings{kinds: []string{"planar"}, rows: 100, side: 8, plot: filepath.Join(t.TempDir(), "gallery.svg")}
	if err := s.run(t.Context(), &out); err != nil || !strings.Contains(out.String(), "| planar | -") {
		t.Errorf("got %v and %s", err, &out)
	}
}
