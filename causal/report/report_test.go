package report_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	hostile  = `</text><script>alert("x")</script>`
	longName = "an outcome whose name runs on and on, well past the width of any chart"
)

// awkward has hostile, long and wide names and levels, and large units. The
// outcome is twice the standardised age, less the dose, plus noise.
func awkward(rows int) (*table.Table, *dag.Graph) {
	rng := rand.New(rand.NewPCG(1, 1))
	age, dose, outcome, site := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]string, rows)
	for i := range rows {
		z := rng.NormFloat64()
		age[i], dose[i] = 5e6+1e5*z, rng.NormFloat64()
		outcome[i] = 2*z - dose[i] + 2*rng.NormFloat64()
		site[i] = []string{"<b>north</b>", "東京都千代田区", "south & east"}[rng.IntN(3)]
	}
	data := must(table.New(table.NumberColumn("年齢", age), table.NumberColumn(hostile, dose), table.NumberColumn(longName, outcome), table.TextColumn("site", site)))
	return data, must(dag.New(nil, []dag.Edge{{From: "年齢", To: longName}, {From: hostile, To: longName}, {From: "site", To: longName}, {From: "年齢", To: "site"}}))
}

var awkwardPage = sync.OnceValues(func() (*report.Report, string) {
	ctx := context.Background()
	data, graph := awkward(1500)
	r := must(report.New(ctx, data, report.Options{Graph: graph, Command: "causalflow report " + hostile}))
	var page strings.Builder
	if err := errors.Join(r.Intervene(ctx, causal.Query{Do: []causal.Intervention{causal.Shift("年齢", 5e4)}}), r.Write(ctx, &page)); err != nil {
		panic(err)
	}
	return r, page.String()
})

func TestThePageKeepsTextAsTextAndLoadsNothing(t *testing.T) {
	_, page := awkwardPage()
	for _, markup := range []string{"<script", "<b>north", " src=", " href=", "url(", "NaN"} {
		if strings.Contains(page, markup) {
			t.Errorf("the page has %q", markup)
		}
	}
	for _, text := range []string{">年齢</text>", "&lt;script&gt;", "&lt;b&gt;north"} {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestStrengthsAndFindingsMatchTheTruth(t *testing.T) {
	r, page := awkwardPage()
	for pattern, want := range map[string]float64{
		`<td>年齢</td><td>raises</td><td>[^<]*</td><td class="n">([\d.]+)`: 2.0 / 3,
		`<td>lowers</td><td>[^<]*</td><td class="n">([\d.]+)`:            1.0 / 3,
		`would average ([\d.]+) instead`:                                 1,
	} {
		found := regexp.MustCompile(pattern).FindStringSubmatch(page)
		if found == nil || math.Abs(must(strconv.ParseFloat(found[1], 64))/want-1) > 0.2 {
			t.Errorf("%s gives %q, want %.2f", pattern, found, want)
		}
	}
	if findings := strings.Join(r.Findings(), " "); !strings.Contains(findings, "found nothing in the data that contradicts") {
		t.Errorf("the findings are %q", findings)
	}
}

func TestAGuessedDirectionComesBeforeTheNumber(t *testing.T) {
	data, _ := awkward(300)
	pair := must(table.New(table.NumberColumn("x", must(must(data.Column("年齢")).Numbers())), table.NumberColumn("y", must(must(data.Column(longName)).Numbers()))))
	r := must(report.New(t.Context(), pair, report.Options{}))
	if err := r.Intervene(t.Context(), causal.Query{Do: []causal.Intervention{causal.Scale("x", 1.01)}}); err != nil {
		t.Fatal(err)
	}
	if first := r.Findings()[0]; !strings.HasPrefix(first, "The data alone cannot say") {
		t.Errorf("a linear Gaussian pair gave %q", first)
	}
}

func TestFiguresAreWellFormedAndPNGRefusesLettersThatItLacks(t *testing.T) {
	r, _ := awkwardPage()
	figure, folder := must(r.GraphFigure(t.Context())), t.TempDir()
	if err := figure.WriteFile(filepath.Join(folder, "graph.svg")); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(must(os.ReadFile(filepath.Join(folder, "graph.svg"))), new(struct{})); err != nil {
		t.Errorf("the SVG is not XML: %v", err)
	}
	if err := figure.WriteFile(filepath.Join(folder, "graph.png")); err == nil || !strings.Contains(err.Error(), "年齢") || len(must(os.ReadDir(folder))) != 1 {
		t.Errorf("got %v", err)
	}

	plain := must(table.New(table.NumberColumn("größe", []float64{1, 1, 1})))
	if err := report.DensityFigure(nil, plain, "rows").WriteFile(filepath.Join(folder, "plain.png")); err != nil {
		t.Fatal(err)
	}
	if size := must(png.DecodeConfig(bytes.NewReader(must(os.ReadFile(filepath.Join(folder, "plain.png")))))); size.Width < 400 {
		t.Errorf("the PNG is %d wide", size.Width)
	}
}
