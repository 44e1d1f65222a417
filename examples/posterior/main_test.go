package main

import (
	"io"
	"math"
	"path/filepath"
	"testing"
)

func TestAFlowComesCloserThanANormal(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains two flows")
	}
	s := settings{kinds: []string{"maf"}, plot: filepath.Join(t.TempDir(), "posterior.svg")}
	results, err := s.compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	normal, flow := results[1], results[2]
	if math.Abs(flow.LogEvidence-logEvidence) > 0.01 || logEvidence-flow.ELBO > (logEvidence-normal.ELBO)/4 {
		t.Errorf("the evidence is %.3f; the flow has %+v, and the normal %+v", logEvidence, flow.Diagnostics, normal.Diagnostics)
	}
	if err := s.report(io.Discard, results); err != nil {
		t.Error(err)
	}
}
