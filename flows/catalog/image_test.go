package catalog

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
)

func TestImageKindsConform(t *testing.T) {
	for kind := range imageRecipes {
		shapes := [][]int{{1, 1, 1}, {1, 3, 3}, {2, 2, 3}}
		if kind == glow.Name || kind == realNVP.Name {
			shapes = append(shapes, []int{1, 8, 8})
		}
		for i, shape := range shapes {
			spec := Spec{Kind: kind, Shape: shape, Context: (i + 1) % 3, Layers: 2, Hidden: []int{4, 3}, WeightNorm: i == 1}
			t.Run(fmt.Sprint(kind, shape), func(t *testing.T) {
				flowtest.Flow(t, func() *flows.Flow { return mustBuild(t, spec).Flow }, flowtest.Options{Spread: 0.2})
			})
		}
	}
}

// The files that this records are checked with those of the other kinds.
func TestImageKindsSurviveSaving(t *testing.T) {
	for kind := range imageRecipes {
		rng := rand.New(rand.NewPCG(1, 2))
		k := keepsake{Model: mustBuild(t, Spec{Kind: kind, Shape: []int{1, 8, 8}, Context: 1, Layers: 2, Hidden: []int{2}}), Given: [][]float64{{0.3}}}
		for range k.Model.Dim() {
			k.X = append(k.X, []float64{float64(rng.IntN(5) - 2)})
		}
		check(t, flowtest.Perturb(k.Model.Flow, 0.3, rng))
		var err error
		k.LogDensity, err = k.Model.LogDensity(t.Context(), k.X, k.Given)
		check(t, err)
		text, err := json.Marshal(k)
		check(t, err)
		checkKeepsake(t, text, 0)
		path := filepath.Join("testdata", "saved", kind+"-image.json")
		if _, err := os.Stat(path); err != nil && *record {
			check(t, os.WriteFile(path, append(text, '\n'), 0o600))
		}
	}
}

func TestImageSizeEstimatesAreRoughlyRight(t *testing.T) {
	for kind, r := range imageRecipes {
		for _, spec := range []Spec{{Shape: []int{1, 8, 8}, Hidden: []int{350, 350}}, {Shape: []int{300, 1, 1}, Hidden: []int{1}}, {Shape: []int{64, 8, 8}, Hidden: []int{1}}} {
			spec.Kind, spec.Layers = kind, 2
			model := mustBuild(t, spec)
			estimate, count := r.weights(model.Spec), float64(ad.Count(model.Params()))
			if estimate > roughness*count+freeWeights || count > roughness*estimate+freeWeights {
				t.Errorf("%+v has %g weights, and is estimated at %g", spec, count, estimate)
			}
		}
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	for want, spec := range map[string]Spec{
		"takes no shape":         {Kind: "nsf", Shape: []int{1, 4, 4}},
		"the height and":         {Kind: "glow", Shape: []int{4, 4}},
		"each from 1":            {Kind: "glow", Shape: []int{1, -4, -4}},
		"16 variables, not 3":    {Kind: "glow", Shape: []int{1, 4, 4}, Dim: 3},
		"variables is 8192":      {Kind: "glow", Shape: []int{2, 64, 64}},
		"layers of 32 channels,": {Kind: "maf", Shape: []int{1, 64, 64}, Hidden: []int{64}},
	} {
		if _, err := New(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", spec, err, want)
		}
	}
}
