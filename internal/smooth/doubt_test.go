package smooth

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
)

func TestDoubtsCoverABendTooSlightToChoose(t *testing.T) {
	const rows, samples, draws = 300, 20, 100
	curve := func(x float64) float64 { return x + 0.08*x*x }
	rise := func(m *Model) float64 {
		means := make([]float64, 2)
		m.Given([][]float64{{1, 2}}, 2).Mean(means)
		return means[1] - means[0]
	}
	wary, covered := everything, 0
	wary.Doubts = true
	for seed := range uint64(samples) {
		rng := rand.New(rand.NewPCG(seed, 22))
		x := normals(rng, rows)
		y := column(rows, func(i int) float64 { return curve(x[i]) + rng.NormFloat64() })
		m := reloaded(t, mustFit(t, y, wary, x).Model)
		if got, want := rise(m), rise(mustFit(t, y, everything, x).Model); math.Abs(got-want) > 1e-6 {
			t.Fatalf("doubts moved an estimate from %g to %g", want, got)
		}
		variance := 0.0
		for range draws {
			gap := rise(m.Redraw(rng)) - rise(m)
			variance += gap * gap / draws
		}
		if math.Abs(rise(m)-(curve(2)-curve(1))) < 2*math.Sqrt(variance) {
			covered++
		}
	}
	if covered < 15 {
		t.Errorf("%d of %d intervals cover", covered, samples)
	}
}

func TestAFormThatFitsAsWellBecomesTheRival(t *testing.T) {
	const rows = 200
	rng := rand.New(rand.NewPCG(1, 23))
	x := normals(rng, rows)
	y := column(rows, func(i int) float64 { return 1000 + x[i] + rng.NormFloat64() })
	m := reloaded(t, mustFit(t, y, Options{Links: []Link{{}, {Floor: new(0.0)}}, Doubts: true}, x).Model)
	if m.Rival == nil || m.Rival.Chance < 0.4 {
		t.Fatalf("the rival is %+v, though so far from zero a logarithm is a line", m.Rival)
	}
	if refitted, err := m.Refit(t.Context(), y, [][]float64{x}, nil); err != nil || refitted.Model.Rival == nil {
		t.Errorf("a refit lost the rival: %v", err)
	}
	m.Rival.Model.Rival = &rival{0.5, m}
	if m.Validate([]int{0}) == nil {
		t.Error("a rival's rival was accepted")
	}
}

// reloaded saves and loads a model of one numeric input.
func reloaded(t *testing.T, m *Model) (loaded *Model) {
	t.Helper()
	saved, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(saved, &loaded)
	}
	if err == nil {
		err = loaded.Validate([]int{0})
	}
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}
