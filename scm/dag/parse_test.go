package dag

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var accepted = map[string]string{
	"a -> b -> c <- d":                           "a -> b; b -> c; d -> c",
	"a, b -> c, d":                               "a -> c; a -> d; b -> c; b -> d",
	"a -> {b c} -> {d e, f}":                     `a -> b; a -> c; b -> "d e"; b -> f; c -> "d e"; c -> f`,
	"# it's ~ a note\na ->\n b,\n c # more\n\nz": "z; a -> b; a -> c",
	"blood pressure -> 年齢; Node <-> a=b":         `Node <-> "a=b"; "blood pressure" -> 年齢`,
	`"a,b" -> "x "; x-ray-->x; w [kg] → x`:       `"a,b" -> x; "w [kg]" -> x; "x-ray" -> x`,
	`"say \"~\"" -> graph; "u v" [latent] -> a`:  `"u v" [latent]; "say \"~\"" -> graph; "u v" -> a`,
	"from, to -> x":                              "from -> x; to -> x",
	"source; target":                             "source; target",

	"from,to\na,b\n\nc,\n":                                "c; a -> b",
	"\"\",\"From\",\"To\",\"decided\"\r\n1,a,b,FALSE\r\n": "a -- b",
	"source;target;weight\na,1;b;0,5":                     `"a,1" -> b`,
	`{"edges": [{"from": "a", "to": "b", "decided": false}], "nodes": ["c"], "warnings": []}`: "c; a -- b",

	"// note\nstrict digraph G { rankdir=LR; node [shape=box]; a:n -> b -> {c d} [color=red] /* ; */ e }": "e; a -> b; b -> c; b -> d",
	`digraph { Node -> a; a -> b [dir=both]; c -> a [dir=back]; c -> d [style=invis] }`:                   "d; Node -> a; a <-> b; a -> c",
	`digraph { subgraph s { edge [dir=none]; a -> b } b -> c [label=<<b>"</b>>] }`:                        "a -- b; b -> c",
	`digraph { 0 [label=x]; 1 [label=y]; 0 -> 1 [dir=both, arrowtail=none] }`:                             "x -> y",
	`digraph { U [observed="no"]; U -> x; U -> y; x [label="Dose (mg)"] }`:                                "x <-> y",
	`graph { a -- b }`: "a -- b",
	"dag {\nbb=\"0,0,1,1\"\nU [latent,pos=\"1,2\"]\nx [exposure]\nx <- U -> y x -> L -> y L [latent] z <-> U\n}": "x -> y; x <-> y; x <-> z; y <-> z",

	"graph TD;\n %% note\n A[blood pressure] & b --> |why| c((C)) -.-> d; style A fill:#f9f\n b <--> d": `C -- d; b -> C; b <-> d; "blood pressure" -> C`,

	"f =~ a + b # x -> y\ny ~ p*f + 0*x + 1\na ~~ b + a\nd := 2*p": "f [latent]; x; a <-> b; f -> a; f -> b; f -> y",
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		wantText(t, mustParse(t, text), want)
	}
}

func TestParseRefusals(t *testing.T) {
	wide := "{" + strings.Repeat("a ", 600) + "}"
	for text, want := range map[string]string{
		"# nothing":                             "empty",
		"a -> b\nb ->":                          "line 2 of the graph: expected a name",
		"a -> b, c -> d":                        "ambiguous",
		"a => b":                                "expected an arrow",
		`a -> "b`:                               "never closed",
		`a -> ""`:                               "empty",
		"a -> {b":                               `expected "}"`,
		"a -> a":                                "cycle: a -> a",
		"a <-> a":                               "to itself",
		"a -> \xff":                             "UTF-8",
		"from,to\na,b,c":                        "line 2",
		"from,to,decided\na,b,maybe":            "true or false",
		`{"rows": 3}`:                           `no "edges"`,
		"digraph { a -> b":                      `"}"`,
		"digraph { a } b":                       "the end of the text",
		"pag { a @-> b }":                       "many graphs",
		"dag { a @-> b }":                       `"@"`,
		"digraph { 0 [label=a]; 1 [label=a] }":  "both labelled",
		"graph LR\na --o b":                     "line 2",
		"y ~ x\nu | t1":                         "thresholds",
		wide + "->" + wide:                      "limit",
		"dag " + strings.Repeat("{", 10_000):    "limit",
		strings.Repeat(" ", MaxTextBytes) + "a": "limit",
	} {
		_, err := Parse(text)
		wantError(t, err, want)
	}
}

func checkRoundTrip(t interface{ Fatalf(string, ...any) }, g *Graph) {
	weights := Column{"the \"weight\"\n|", map[Edge]float64{}}
	for _, e := range g.edges {
		weights.Values[e] = -0.25
	}
	texts := []string{g.String()}
	for format := range writers {
		var out bytes.Buffer
		if err := Write(&out, g, format, weights); err != nil {
			t.Fatalf("format %d: %v", format, err)
		}
		texts = append(texts, out.String())
	}
	for _, text := range texts {
		if back, err := Parse(text); err != nil || back.String() != g.String() {
			t.Fatalf("%s was written as\n%s\nand read as %v, %v", g, text, back, err)
		}
	}
}

func TestEveryFormatReadsBack(t *testing.T) {
	awkward := []string{
		"blood pressure", "a,b", "a=b", "年齢", "Node", "edge", "end", "from", "to", "=1+1", "'=1", "-x", `a\`, `\N`, `"`,
		"<b>", "&amp;", "#35;", "x~y", "a->b", "[latent]", "a\nb", "1", "n0", "graph LR", "_a_", "%%",
	}
	name := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringMatching(`[!-~][ -~]{0,3}[!-~]`))
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 1, 5, rapid.ID).Draw(t, "names")
		var edges []Edge
		for i, to := range names {
			for _, from := range names[:i] {
				for _, kind := range rapid.SliceOfN(rapid.IntRange(0, 2), 0, 2).Draw(t, "kinds") {
					edges = append(edges, Edge{from, to, EdgeKind(kind)})
				}
			}
		}
		d := draft{nodes: names, edges: edges, latent: names[:rapid.IntRange(0, 1).Draw(t, "latent")]}
		g, err := d.graph()
		if err != nil {
			t.Fatal(err)
		}
		checkRoundTrip(t, g)
	})
}

func TestWrittenNamesStayText(t *testing.T) {
	g := mustParse(t, `"=1+1" -> "<b>&lt;"`)
	weight := Column{"weight", map[Edge]float64{g.edges[0]: 1.0 / 3}}
	for file, want := range map[string]string{
		"g.csv": "from,to,weight,decided\n'=1+1,<b>&lt;,0.3333333333333333,true\n",
		"g.dot": `[label="&lt;b&gt;&amp;lt;"]`,
		"g.mmd": `n0["#60;b#62;#38;lt#59;"]`,
		"g.txt": `"=1+1" -> "<b>&lt;"  # weight 0.3333`,
	} {
		path := filepath.Join(t.TempDir(), file)
		if err := WriteFile(path, g, weight); err != nil {
			t.Fatal(err)
		}
		if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s holds %s (%v), want %s", file, text, err, want)
		}
	}
	wantError(t, WriteFile(filepath.Join(t.TempDir(), "g.png"), g), ".dot")
}

func TestNodeLimit(t *testing.T) {
	names := make([]string, MaxNodes+1)
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	_, err := New(names, nil)
	wantError(t, err, "limit")
}

func FuzzParse(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A CSV reader turns CRLF inside a cell into LF.
		if g, err := Parse(text); err == nil && !strings.Contains(g.String(), `\r\n`) {
			checkRoundTrip(t, g)
		}
	})
}
