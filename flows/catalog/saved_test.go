package catalog

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
)

var record = flag.Bool("record", false, "add a file to testdata/saved for each kind that has none")

// A keepsake is a saved model with its answers, which every later release must repeat.
type keepsake struct {
	Model      *Model      `json:"model"`
	X          [][]float64 `json:"x"`
	Given      [][]float64 `json:"given"`
	LogDensity []float64   `json:"log_density"`
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKeepsake(t *testing.T, spec Spec) keepsake {
	t.Helper()
	k := keepsake{Model: mustBuild(t, spec), X: [][]float64{{-1, 0.5}, {0.2, 2}, {0.7, -0.4}}, Given: [][]float64{{0.3, -1}}}
	check(t, flowtest.Perturb(k.Model.Flow, 0.3, rand.New(rand.NewPCG(1, 2))))
	var err error
	k.LogDensity, err = k.Model.LogDensity(t.Context(), k.X, k.Given)
	check(t, err)
	return k
}

func checkKeepsake(t *testing.T, text []byte, tolerance float64) {
	t.Helper()
	var k keepsake
	check(t, json.Unmarshal(text, &k))
	got, err := k.Model.LogDensity(t.Context(), k.X, k.Given)
	if err != nil || !floats.EqualApprox(got, k.LogDensity, tolerance) {
		t.Errorf("%+v gives %v (%v), want %v", k.Model.Spec, got, err, k.LogDensity)
	}
}

func TestEveryKindAndBaseSurvivesSaving(t *testing.T) {
	names := []string{"normal", "laplace", "logistic", "student-t", "uniform"}
	for i, kind := range Kinds() {
		text, err := json.Marshal(newKeepsake(t, Spec{Kind: kind.Name, Dim: 3, Context: 1, Layers: 2, Hidden: []int{5}, Base: names[i%5], WeightNorm: i%2 == 0}))
		check(t, err)
		checkKeepsake(t, text, 0)
	}
}

func TestModelsOfEarlierReleasesStillAnswer(t *testing.T) {
	for _, kind := range Kinds() {
		path := filepath.Join("testdata", "saved", kind.Name+".json")
		if _, err := os.Stat(path); err != nil && *record {
			text, err := json.Marshal(newKeepsake(t, Spec{Kind: kind.Name, Dim: 3, Context: 1, Layers: 2, Hidden: []int{3}, Bins: 2}))
			check(t, err)
			check(t, os.WriteFile(path, append(text, '\n'), 0o600))
		}
	}
	paths, _ := filepath.Glob("testdata/saved/*.json")
	if len(paths) == 0 {
		t.Fatal("no saved models")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		checkKeepsake(t, text, 1e-6)
	}
}

// An estimate that is too high would keep a good file from loading; one too low would let a bad one allocate.
func TestSizeEstimatesAreRoughlyRight(t *testing.T) {
	for _, kind := range Kinds() {
		r, err := find(kind.Name)
		check(t, err)
		for _, spec := range []Spec{{Dim: 1, Hidden: []int{350, 350}}, {Dim: 2, Context: 400, Hidden: []int{2}}, {Dim: 350, Hidden: []int{2, 2}}} {
			spec.Kind, spec.Layers = kind.Name, 1
			model := mustBuild(t, spec)
			estimate, count := r.weights(model.Spec), float64(ad.Count(model.Params()))
			if estimate > roughness*count+freeWeights || count > roughness*estimate+freeWeights {
				t.Errorf("%+v has %g weights, and is estimated at %g", spec, count, estimate)
			}
		}
	}
}

var damaged = map[string]string{
	`{"spec":{"kind":"mav","dim":2}}`:                                `did you mean "maf"`,
	`{"spec":{"kind":"maf","dim":2},"params":[1,2]}`:                 "it has 2 parameters",
	`{"spec":{"kind":"maf"}}`:                                        "variables is 0",
	`{"spec":{"kind":"maf","dim":2,"layers":-1}}`:                    "layers is -1",
	`{"spec":{"kind":"nsf","dim":2,"bins":1}}`:                       "bins is 1",
	`{"spec":{"kind":"maf","dim":2,"hidden":[4611686018427387904]}}`: "width of a hidden layer",
	`{"spec":{"kind":"nsf","dim":99,"hidden":[1000,1000]}}`:          "weights",
	`{"spec":{"kind":"maf","dim":2,"base":"cauchy"}}`:                "no base distribution",
	`{"spec":{"kind":"maf","dim":2},"params":[1e999]}`:               "damaged",
}

func TestDamagedModelsAreRefused(t *testing.T) {
	for text, want := range damaged {
		if err := json.Unmarshal([]byte(text), new(Model)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for text := range damaged {
		f.Add([]byte(text))
	}
	for _, kind := range Kinds() {
		text, err := json.Marshal(mustBuild(f, Spec{Kind: kind.Name, Dim: 2, Layers: 1, Hidden: []int{1}, Bins: 2}))
		check(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var m Model
		if m.UnmarshalJSON(text) != nil {
			return
		}
		row := func(columns int) [][]float64 { return slices.Repeat([][]float64{{0.5}}, columns) }
		if x, err := m.FromNoise(t.Context(), row(m.Dim()+m.Padding), row(m.Context())); err == nil && len(x) != m.Dim() {
			t.Errorf("a row has %d columns, want %d", len(x), m.Dim())
		}
		_, _ = m.LogDensity(t.Context(), row(m.Dim()), row(m.Context())) // an error is fine; a panic or a hang is not
	})
}
