package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/scm/table"
)

// A desk is an empty folder in which to run commands.
type desk struct{ *testing.T }

func newDesk(t *testing.T) desk {
	t.Chdir(t.TempDir())
	return desk{t}
}

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) write(name, text string) { d.check(os.WriteFile(name, []byte(text), 0o600)) }

// simulate writes a table, and returns its text.
func (d desk) simulate(name, header string, rows int, row func(i int, rng *rand.Rand) []any) string {
	lines, rng := []string{header}, rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		lines = append(lines, strings.ReplaceAll(strings.TrimSuffix(fmt.Sprintln(row(i, rng)...), "\n"), " ", ","))
	}
	text := strings.Join(lines, "\n") + "\n"
	d.write(name, text)
	return text
}

func (d desk) run(ctx context.Context, line string) (status int, stdout, stderr string) {
	args, err := shellquote.Split(line)
	d.check(err)
	var out, errs strings.Builder
	a := &app{stdout: &out, stderr: &errs}
	status = a.run(ctx, newRootCommand(a), args)
	return status, out.String(), errs.String()
}

// says demands an exit status and patterns in all that is printed, and returns standard output.
func (d desk) says(status int, line string, patterns ...string) string {
	d.Helper()
	got, stdout, stderr := d.run(d.Context(), line)
	all := stdout + stderr
	if got != status {
		d.Fatalf("%s: status %d, want %d:\n%s", line, got, status, all)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(all) {
			d.Errorf("%s: no %q in\n%s", line, pattern, all)
		}
	}
	return stdout
}

func (d desk) column(file, name string) []float64 {
	d.Helper()
	data, err := table.ReadFile(file)
	d.check(err)
	column, err := data.Column(name)
	d.check(err)
	values, err := column.Numbers()
	d.check(err)
	return values
}

func (d desk) near(what string, got, want, tolerance float64) {
	d.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		d.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

const (
	mixedHeader = "x,g,t,k,share,amount,spend,rating,y"
	mixedGraph  = "--graph 'x -> g -> y; x -> t; x -> k; x -> share; x -> amount; x -> spend; x -> rating'"
)

// mixed has a variable of every type. The chance of g=hi is proportional to exp(x), and that of g=lo to exp(-x).
func mixed(_ int, rng *rand.Rand) []any {
	x := rng.NormFloat64()
	g := int(distuv.NewCategorical([]float64{math.Exp(-x), 1, math.Exp(x)}, rng).Rand())
	return []any{
		x, []string{"lo", "mid", "hi"}[g], distuv.Bernoulli{P: sigmoid(x), Src: rng}.Rand(),
		distuv.Poisson{Lambda: math.Exp(0.5 + x/2), Src: rng}.Rand(),
		sigmoid(x + rng.NormFloat64()/2), math.Exp(x/2 + rng.NormFloat64()/4),
		distuv.Bernoulli{P: 0.4, Src: rng}.Rand() * math.Exp(x/2+rng.NormFloat64()/2),
		min(5, max(1, math.Round(3+x+rng.NormFloat64()))), 2*float64(g) + rng.NormFloat64()/4,
	}
}

// confounded has y = 2x + z, where z also moves x.
func confounded(_ int, rng *rand.Rand) []any {
	z := rng.NormFloat64()
	x := z + rng.NormFloat64()
	return []any{z, x, 2*x + z + rng.NormFloat64()/4}
}

const confoundedGraph = "--graph 'z -> x -> y; z -> y'"
