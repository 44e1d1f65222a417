package main

import (
	"strings"
	"testing"

	"github.com/causalflow/causalflow/scm/mechanism"
)

func TestAProblemSurvivesItsFilesAndIsAnsweredWell(t *testing.T) {
	truth, dir := freshModels[1].model, t.TempDir()
	p, err := simulateProblem(t.Context(), truth, 600, 1)
	if err == nil {
		err = p.write(dir)
	}
	if err == nil {
		p, err = readProblem(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	if e := p.score(p.truth); e != 0 {
		t.Errorf("the truth has an error of %g", e)
	}
	if e, err := p.errorOf(t.Context(), mechanism.Auto); err != nil || e > 0.08 {
		t.Errorf("the default has an error of %g (%v)", e, err)
	}
}

func TestLinearModelsAreCompared(t *testing.T) {
	var out strings.Builder
	if err := (&settings{rows: 200}).linear(t.Context(), &out); err != nil || !strings.Contains(out.String(), "Ratio: ") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
