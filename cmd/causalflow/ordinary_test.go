package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// These tests put ordinary but awkward tables, with known answers, through whole commands.

func TestEveryTypeThroughTheCommandLine(t *testing.T) {
	d := newDesk(t)
	text := d.simulate("d.csv", mixedHeader, 500, mixed)
	d.says(0, "fit d.csv -o m "+mixedGraph, "g +unordered", "t +binary", "k +count", "share +bounded", "amount +positive", "spend +zero-inflated", "rating +ordinal")
	d.says(0, "fit d.csv --graph 'x -> k' --type k=continuous", "k +continuous")

	// A text mediator gets the chances of its real levels, whatever they are called.
	d.says(0, "counterfactual d.csv --model m --do x=1 -o a.csv")
	d.near("the chance of hi", stat.Mean(d.column("a.csv", "P(g=hi)"), nil), math.E/(math.E+1+1/math.E), 0.06)
	d.write("renamed.csv", strings.NewReplacer(",hi,", ",z,", ",mid,", ",a,").Replace(text))
	d.says(0, "counterfactual renamed.csv --do x=1 -o b.csv "+mixedGraph)
	if !floats.EqualApprox(d.column("a.csv", "y"), d.column("b.csv", "y"), 1e-6) {
		t.Error("renaming levels changed the outcome")
	}

	// The model refuses to read a value outside its domain, so reading the draws back checks them.
	for _, shift := range []string{"x+=40", "x-=40"} {
		d.says(0, "counterfactual d.csv --model m --extrapolate --draws 2 -o far.csv --do "+shift, "500 of 500 rows are moved outside")
		d.says(0, "counterfactual far.csv --model m --do y+=0")
	}

	// Zeros stay zeros, in their share, and ratings whole.
	d.says(0, "intervene --model m --do x=0.5 -n 4000 -o s.csv")
	d.near("the share of zeros", float64(floats.Count(func(v float64) bool { return v == 0 }, d.column("s.csv", "spend")))/4000, 0.6, 0.06)
	d.says(0, "counterfactual s.csv --model m --do y+=0")

	d.says(1, "counterfactual d.csv --model m --do g=typo", `"hi", "lo", "mid"`)
	d.says(1, "intervene --model m --do t=7", `"0", "1"`)
	d.says(1, "intervene --model m --do rating=2.5", `"4", "5".*--type 'rating=continuous'`)
	for row, want := range map[string]string{
		"0,new,1,2,0.5,1,0,3,2":  `column "g".*"hi", "lo", "mid"`,
		"0,hi,1,2,0.5,0,0,3,2":   `column "amount".*above 0.*--type`,
		"0,hi,1,2,0.5,1,0,6,2":   `column "rating".*"5".*--type`,
		"0,hi,1,2,0.5,1,0,3,Inf": `line 2, column "y"`,
	} {
		d.write("one.csv", mixedHeader+"\n"+row+"\n")
		d.says(1, "counterfactual one.csv --model m --do x+=1", want)
	}

	// An outcome unlike any in the fit is an extrapolation too.
	d.write("one.csv", mixedHeader+"\n0,hi,1,2,0.5,1e9,0,3,4\n")
	d.says(0, "counterfactual one.csv --model m --do x+=1", "1 of 1 rows are moved outside")

	// The change that a row needs does not depend on the draws shown.
	d.write("one.csv", mixedHeader+"\n"+strings.Repeat("0,hi,1,2,0.5,1,0,3,4\n", 10))
	d.says(0, "counterfactual one.csv --model m --target 'rating>=5' --vary x --draws 1 -o a.csv")
	if x := d.column("a.csv", "x"); floats.Max(x)-floats.Min(x) > 0.1 {
		t.Errorf("equal rows need %v", x)
	}
}

func TestGapsOfEverySpelling(t *testing.T) {
	d := newDesk(t)
	d.simulate("d.csv", "a,m,y", 400, func(i int, rng *rand.Rand) []any {
		a := rng.NormFloat64()
		m := 2*a + rng.NormFloat64()
		row := []any{a, m, m + rng.NormFloat64()}
		if i < 40 {
			row[1] = []string{"", "NA", "NaN", "."}[i%4]
		}
		return row
	})
	d.says(0, "fit d.csv --graph 'a -> m -> y' --define 'sum = m + y' -o m", `40 in "m"`)
	d.write("q.csv", "a,m,y\n0,NA,2\n")
	d.says(0, "counterfactual q.csv --model m --do a=1 --interval -o a.csv")
	d.near("the mediator", d.column("a.csv", "m")[0], 3, 0.25) // It was 1 ± 0.71.
	d.near("its upper limit", d.column("a.csv", "m_high")[0], 4.39, 0.4)
	d.write("wild.csv", "a,m,y\n0,NA,1e200\n")
	d.says(1, "counterfactual wild.csv --model m --do a=1", "wild.csv, line 2: .*typing error")
	d.near("the sum", d.column("a.csv", "sum")[0], 7, 0.4)
}

func TestAnUnmeasuredConfounderIsNeverIgnored(t *testing.T) {
	d := newDesk(t)
	for _, high := range []string{"NA", "yes"} {
		d.simulate("d.csv", "z,x,y", 100, func(i int, rng *rand.Rand) []any {
			row := confounded(i, rng)
			row[0] = map[bool]string{true: high, false: "NA"}[row[0].(float64) > 0]
			return row
		})
		d.says(1, "counterfactual d.csv --do x+=1 "+confoundedGraph, `"z" is empty.*\[latent\]`)
		d.says(1, "effect d.csv --adjust-for z --treatment x --outcome y --from 0 --to 1", `"z" is empty`)
		d.says(0, "discover d.csv", `"z" is empty.*left out`)
	}
	d.simulate("apart.csv", "z,x,y", 100, func(i int, rng *rand.Rand) []any {
		row := confounded(i, rng)
		row[i%2*2] = "NA"
		return row
	})
	d.says(1, "counterfactual apart.csv --do x+=1 "+confoundedGraph, `"z" and "y" are both filled in 0 rows`)
	d.says(1, "effect apart.csv --adjust-for z --treatment x --outcome y --from 0 --to 1", `"z"`)
	for _, graph := range []string{"'x -> y; x <-> y'", "'z [latent]; z -> x -> y; z -> y'"} {
		d.says(1, "counterfactual d.csv --do x+=1 --graph "+graph, "x <-> y")
		d.says(1, "effect d.csv --treatment x --outcome y --from 0 --to 1 --graph "+graph, "x <-")
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	d := newDesk(t)
	for _, unit := range []float64{1e-12, 1e15, 1e200} {
		d.simulate("d.csv", "z,x,y", 200, func(i int, rng *rand.Rand) []any {
			row := confounded(i, rng)
			return []any{row[0], row[1], unit * row[2].(float64)}
		})
		if unit > 1e100 {
			d.says(1, "fit d.csv "+confoundedGraph, `"y" runs from.*change its units`)
			d.says(1, "flow fit d.csv", `"y" runs from.*change its units`)
			continue
		}
		d.says(0, "counterfactual d.csv --do x+=1 -o a.csv "+confoundedGraph)
		d.near("the effect", (d.column("a.csv", "y")[0]-d.column("d.csv", "y")[0])/unit, 2, 0.06)
	}
}

func TestLevelsSeenOnceAreShrunk(t *testing.T) {
	d := newDesk(t)
	d.simulate("d.csv", "g,y", 1500, func(i int, rng *rand.Rand) []any {
		if i >= 300 {
			i = 100 + i%200
		}
		return []any{fmt.Sprint("L", i), float64(i%2) + rng.NormFloat64()}
	})
	d.says(0, "fit d.csv --graph 'g -> y' -o m")
	y := d.column("d.csv", "y")[:100]
	d.says(0, fmt.Sprint("intervene --model m -n 1000 -o s.csv --do g=L", floats.MaxIdx(y)))
	if mean := stat.Mean(d.column("s.csv", "y"), nil); mean < 0.5 || mean > floats.Max(y)/2 {
		t.Errorf("a level seen once, at %v, has the mean %v", floats.Max(y), mean)
	}
}

func TestExportsGiveTheCleanResult(t *testing.T) {
	d := newDesk(t)
	clean := d.simulate("clean.csv", "id,day,z,x,y", 60, func(i int, rng *rand.Rand) []any {
		return slices.Concat([]any{fmt.Sprintf("%04d", i), fmt.Sprintf("2024-%02d-15", 1+i%12)}, confounded(i, rng))
	})
	const ask = " --do x+=1 --where 'day>=2024-10-01' " + confoundedGraph
	d.says(0, "counterfactual clean.csv -o want.csv"+ask, "15 rows of 60")
	want, err := os.ReadFile("want.csv")
	d.check(err)
	if !bytes.Contains(want, []byte("\n0009,2024-10-15,")) {
		t.Errorf("ids and dates are not as typed:\n%s", want)
	}
	titled := "Größe report\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n;;;;\r\n").Replace(clean)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(titled)
	legacy, _ := charmap.Windows1252.NewEncoder().String(titled)
	for name, text := range map[string]string{"mark": "\ufeff" + clean, "titled": titled, "wide": wide, "legacy": legacy} {
		d.write(name, text)
		d.says(0, "counterfactual -o got.csv "+name+ask)
		if !slices.Equal(d.column("got.csv", "y"), d.column("want.csv", "y")) {
			t.Errorf("%s gives another answer", name)
		}
	}
}

// everyCommand has one line for each, in an order in which they can run on a confounded table.
var everyCommand = []string{
	"discover d.csv", "fit d.csv -o m " + confoundedGraph, "sem d.csv " + confoundedGraph, "report d.csv -o r.html " + confoundedGraph,
	"counterfactual d.csv --model m --do x=0", "intervene --model m -n 1", "explain d.csv --model m --outcome y --top 1",
	"check d.csv --model m", "effect d.csv --adjust-for z --treatment x --outcome y --from 0 --to 1",
	"flow fit d.csv --epochs 1 -o f", "flow score d.csv --model f", "flow impute d.csv --model f", "flow sample --model f -n 1",
}

func TestEveryCommandHeedsCancellingAndPrintsOneJSONObject(t *testing.T) {
	d := newDesk(t)
	d.write("d.csv", d.simulate("d.csv", "z,x,y", 60, confounded)+"0,0,NA\n")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range everyCommand {
		before, _ := os.ReadDir(".")
		status, _, _ := d.run(cancelled, line)
		if after, _ := os.ReadDir("."); status != exitInterrupted || len(after) != len(before) {
			t.Errorf("%s, cancelled: status %d, leaving %v", line, status, after)
		}
		var object struct{ Warnings *[]string }
		if err := json.Unmarshal([]byte(d.says(0, line+" --json")), &object); err != nil || object.Warnings == nil {
			t.Errorf("%s: %v, with the warnings %v", line, err, object.Warnings)
		}
	}
}

func TestSizesPastALimitAreRefused(t *testing.T) {
	d := newDesk(t)
	d.simulate("d.csv", "z,x,y", 30, confounded)
	d.says(0, "fit d.csv -o m "+confoundedGraph)
	d.simulate("levels.csv", "g,a,b,c,d,y", 10_000, func(i int, _ *rand.Rand) []any {
		return slices.Concat([]any{i}, slices.Repeat([]any{fmt.Sprint("L", i/2)}, 4), []any{i % 7})
	})
	d.simulate("wide.csv", strings.Repeat("0,", 1000)+"0", 30, func(i int, _ *rand.Rand) []any { return slices.Repeat([]any{i}, 1001) })
	for line, want := range map[string]string{
		"intervene --model m -n 20000000":                          "1 to 16666666",
		"counterfactual d.csv --model m --do x=0 --draws 100001":   "1 to 100000",
		"fit levels.csv --graph 'g -> y' --type g=unordered":       "limit is 5000",
		"fit levels.csv --graph 'a -> y; b; c; d'":                 "limit is 20000",
		"discover wide.csv":                                        "up to 1000 columns",
		"discover d.csv --bootstrap 10001":                         "0 to 10000",
		"flow fit d.csv --epochs 2000000000":                       "limit of 1000000",
		"flow fit d.csv --layers 129":                              "1 to 128",
		"flow fit d.csv --hidden 4096,4096 --layers 100":           "weights",
		"flow fit d.csv --hidden 4096,2500 --layers 1 --kind nice": "a model file holds",
		"flow fit d.csv --type w=count":                            `type is given for "w"`,
	} {
		d.says(1, line, want)
	}
}

func TestOneWildCellDecidesNoDirection(t *testing.T) {
	d := newDesk(t)
	for _, wild := range []float64{30, -1e6} {
		d.simulate("d.csv", "z,x,y", 300, func(i int, rng *rand.Rand) []any {
			row := confounded(i, rng)
			if i == 0 {
				row[1] = wild
			}
			return row
		})
		d.says(0, "discover d.csv", "3 edges.*decided the direction of 0", `"x" has 1 value far beyond`)
	}
}
