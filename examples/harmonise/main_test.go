package main

import "testing"

func TestTheCounterfactualBeatsMatchingMoments(t *testing.T) {
	misses, err := compare(t.Context(), 900, "")
	if err != nil || misses[3] > misses[1]/3 {
		t.Errorf("got %v and %v for %q", misses, err, methods)
	}
}
