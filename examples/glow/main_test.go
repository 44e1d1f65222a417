package main

import (
	"io"
	"math"
	"path/filepath"
	"testing"
)

func TestAShortTrainingBeatsIndependentPixels(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains three flows")
	}
	s := settings{images: 500, epochs: 3, plot: filepath.Join(t.TempDir(), "glow.svg")}
	results, err := s.compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The rectangles hardly overlap, so the entropy is that of the noise and of the choice.
	entropy := pixels*math.Log(noise*math.Sqrt(2*math.Pi*math.E)) + math.Log(float64(len(rectangles)))
	const independent = -32 // normal pixels
	truth, glow := results[0].heldOut, results[len(results)-1].heldOut
	if math.Abs(truth+entropy) > 2 || glow > truth || glow < independent+10 {
		t.Errorf("the truth is %.1f, want %.1f; Glow has %.1f", truth, -entropy, glow)
	}
	if err := s.report(io.Discard, results); err != nil {
		t.Error(err)
	}
}
