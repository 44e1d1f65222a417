package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/density"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

var record = flag.Bool("record", false, "add to testdata/saved each model that it lacks")

// A keepsake is a recipe for a model file that every later release must read.
type keepsake struct {
	command, header string
	row             func(i int, rng *rand.Rand) []any
}

// keepsakes cover every saved form between them. In each, x is a cause.
var keepsakes = map[string]keepsake{
	"types.model":  {"fit " + mixedGraph, mixedHeader, mixed},
	"types.flow":   {"flow fit --kind maf --layers 1 --hidden 4 --epochs 5", mixedHeader, mixed},
	"linear.model": {"fit --mechanism linear --define 'sum = x + 2*y' " + confoundedGraph, "z,x,y", confounded},
	"smooth.model": {"fit --mechanism smooth --graph 'x -> y; z -> y; x -> index; z -> index; x -> warped'", "x,z,y,index,warped", func(_ int, rng *rand.Rand) []any {
		x, z, e := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64
		return []any{x, z, math.Sin(2*x) + x*z + math.Exp(z/2)*rng.ExpFloat64()/4, sigmoid(3*(x+z)) - 0.5 + e()/50, math.Sinh(x + e()/3)}
	}},
	"neural.model": {"fit --mechanism maf --graph 'g -> y; x -> y; x -> t'", mixedHeader, mixed},
	"heaps.model": {"fit --graph 'x -> capped; x -> visits; x -> g -> y; x -> full; x -> claims; x -> size'", "x,capped,visits,g,y,full,claims,size", func(_ int, rng *rand.Rand) []any {
		x := rng.NormFloat64()
		g := int(30 * math.Pow(rng.Float64(), 3*math.Exp(-x)))
		return []any{
			x, min(1, max(0, 0.5+x/2+rng.NormFloat64()/5)), math.Floor(math.Exp(1+x/2) * rng.ExpFloat64()), fmt.Sprint("L", g), float64(g%3) + rng.NormFloat64(),
			max(float64(rng.IntN(3)/2), sigmoid(x+rng.NormFloat64()/2)), float64(rng.IntN(2)) * math.Ceil(math.Exp(2-x/2)*rng.ExpFloat64()), 40 + 8*x + rng.NormFloat64(),
		}
	}},
	"instrument.model": {"fit --block-flow gaussian --graph 'z -> x -> y; x <-> y'", "z,x,m,y", hidden},
	"coarse-instrument.model": {"fit --block-flow gaussian --graph 'z -> x -> y; x <-> y; x -> t; x <-> t'", "z,x,y,t", func(_ int, rng *rand.Rand) []any {
		z, u := rng.IntN(2), rng.NormFloat64()
		x := 3*float64(z) + u + rng.NormFloat64()/2
		return []any{z, x, x + u*(1+2*float64(z)) + rng.NormFloat64()/2, x+u+rng.NormFloat64() > 1.5}
	}},
	"front-door.model": {"fit --block-flow radial --graph 'x -> m -> y; x <-> y'", "z,x,m,y", hidden},
	"vector.model":     {"fit --block-flow planar --vector v=m,y --graph 'x -> v'", "z,x,m,y", hidden},
	"sem.model": {"sem --skip-linearity --graph 'f =~ a + b + c; f ~ x; x ~~ a'", "x,a,b,c", func(_ int, rng *rand.Rand) []any {
		x, e := rng.NormFloat64(), rng.NormFloat64
		f := x + e()
		return []any{x, f + e(), 2*f + e(), f + e()}
	}},
}

// hidden has z -> x -> m -> y, and a hidden cause of x and y.
func hidden(_ int, rng *rand.Rand) []any {
	z, u := rng.NormFloat64(), rng.NormFloat64()
	x := z + u + rng.NormFloat64()/2
	m := x + rng.NormFloat64()
	return []any{z, x, m, m + u + rng.NormFloat64()/2}
}

// A sheet is what a model says of a few rows.
type sheet struct {
	Rows    string               `json:"rows"`
	Answers map[string][]float64 `json:"answers"`
}

func (s sheet) table() (*table.Table, error) { return table.Read(strings.NewReader(s.Rows), "rows") }

func TestModelsOfEarlierReleasesStillAnswer(t *testing.T) {
	folder, _ := filepath.Abs("testdata/saved")
	for name, k := range keepsakes {
		t.Run(name, func(t *testing.T) {
			d, path := newDesk(t), filepath.Join(folder, name)
			if _, err := os.Stat(path); err != nil && *record {
				d.record(path, k)
			}
			want := readSheet(t, path)
			got := d.answers(path, want)
			for what, values := range want.Answers {
				if !floats.EqualApprox(got[what], values, 1e-6) {
					t.Errorf("%s is %v, want %v", what, got[what], values)
				}
			}
		})
	}
}

func readSheet(t testing.TB, model string) (s sheet) {
	text, err := os.ReadFile(model + ".json")
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil || len(s.Answers) == 0 {
		t.Fatalf("no answers for %s: %v", model, err)
	}
	return s
}

func (d desk) record(path string, k keepsake) {
	lines := strings.SplitAfter(d.simulate("d.csv", k.header, 600, k.row), "\n")
	d.says(0, fmt.Sprintf("%s d.csv -o %q", k.command, path))
	s := sheet{Rows: strings.Join(lines[:5], "")}
	s.Answers = d.answers(path, s)
	text, err := json.Marshal(s)
	d.check(err)
	d.write(path+".json", string(text)+"\n")
}

// answers are those that involve no sampling, since a release may draw in another order.
func (d desk) answers(path string, s sheet) map[string][]float64 {
	rows, err := s.table()
	d.check(err)
	if filepath.Ext(path) == ".flow" {
		model, err := density.Load(path)
		d.check(err)
		scores, err := model.Score(d.Context(), rows)
		d.check(err)
		return map[string][]float64{"log-density": scores.LogDensity}
	}
	model, err := scm.Load(path)
	d.check(err)
	answers, err := equationAnswers(model, rows)
	d.check(err)
	sampled := func(n scm.Node) bool { return n.Latent || n.Type != mechanism.Continuous }
	if !slices.ContainsFunc(model.Nodes(), sampled) {
		d.check(addJointAnswers(d.Context(), answers, model, rows))
	}
	return answers
}

func equationAnswers(model *scm.Model, rows *table.Table) (map[string][]float64, error) {
	values, err := model.Read(rows)
	if err != nil {
		return nil, err
	}
	answers := map[string][]float64{}
	answer := func(what string) []float64 {
		answers[what] = make([]float64, rows.Rows())
		return answers[what]
	}
	for j, n := range model.Nodes() {
		noise := make([][]float64, n.Mechanism.Noises())
		for k := range noise {
			for i := range rows.Rows() {
				noise[k] = append(noise[k], 2*math.Sin(float64(1+2*i+3*k)))
			}
		}
		given, generated := model.Given(j, values), answer(n.Name+" at fixed noise")
		given.Generate(generated, noise)
		if n.Latent {
			values[j] = generated
		}
		given.LogDensity(answer(n.Name+" log-density"), values[j])
	}
	return answers, nil
}

func addJointAnswers(ctx context.Context, answers map[string][]float64, model *scm.Model, rows *table.Table) (err error) {
	if answers["log-density"], err = model.LogDensity(ctx, rows); err != nil {
		return err
	}
	before, _ := model.Read(rows) // LogDensity has read them.
	x, _ := model.Index("x")
	raise := scm.Action{Variable: x, Scale: slices.Repeat([]float64{1}, rows.Rows()), Shift: slices.Repeat([]float64{2}, rows.Rows())}
	after, err := model.Assume(before, rand.New(rand.NewPCG(1, 1))).Predict(raise)
	if err != nil {
		return err
	}
	for j, n := range model.Nodes() {
		answers[n.Name+" with x raised"] = after[j]
	}
	for row, outside := range model.Unsupported(before, after) {
		if outside {
			answers["unsupported rows"] = append(answers["unsupported rows"], float64(row))
		}
	}
	return nil
}

// The race detector gives this test most of its force. A model builds some tables on first use.
func TestAModelAnswersConcurrentQueries(t *testing.T) {
	for _, v := range loadVictims(t) {
		ask, err := v.load(v.damage(t, nil))
		if err != nil {
			t.Fatal(err)
		}
		var group sync.WaitGroup
		answers := make([]string, 3)
		for k := range answers {
			group.Go(func() { answers[k] = ask(t.Context()) })
		}
		group.Wait()
		if len(slices.Compact(answers)) != 1 {
			t.Errorf("%s answers in several ways:\n%s", v.name, strings.Join(answers, "\n"))
		}
	}
}
