package lavaan

import (
	"fmt"
	"strings"
	"testing"
)

func describe(m *Model) string {
	var parts []string
	for _, t := range m.Terms {
		part := t.String()
		if t.Label != "" {
			part += " label=" + t.Label
		}
		if t.Fixed != nil {
			part += fmt.Sprint(" fixed=", *t.Fixed)
		}
		if t.Start != nil {
			part += fmt.Sprint(" start=", *t.Start)
		}
		if t.Freed {
			part += " free"
		}
		parts = append(parts, part)
	}
	for _, d := range m.Definitions {
		parts = append(parts, d.Name+" := "+d.Value.Text)
	}
	for _, c := range m.Constraints {
		parts = append(parts, c.Left.Text+" == "+c.Right.Text)
	}
	return strings.Join(parts, "; ")
}

var accepted = map[string]string{
	"y1 + y2 ~ x":                          "y1 ~ x; y2 ~ x",
	"f =~ NA*a + l*a + -0.5*b + (1/4)*c":   "f =~ a label=l free; f =~ b fixed=-0.5; f =~ c fixed=0.25",
	"y ~ a + # why\n\n b\r\n  + c ! note":  "y ~ a; y ~ b; y ~ c",
	"y ~ 1; z ~ 0*1 + x; w ~ m*1 + 1*x":    "y ~ 1; z ~ 1 fixed=0; z ~ x; w ~ 1 label=m; w ~ x fixed=1",
	"y ~ start(2)*b*x + 3?z":               "y ~ x label=b start=2; y ~ z start=3",
	`y ~ label("p")*x + "q"*z`:             "y ~ x label=p; y ~ z label=q",
	"\"blood pressure\" ~ 年齢 + `a,b`":      "blood pressure ~ 年齢; blood pressure ~ a,b",
	"a ~~ b\nb ~~ r*a\nf = ~ a":            "a ~~ b label=r; f =~ a",
	"t := c + (a * b)\n2 * a == b - 1e-1 ": "t := c+(a*b); 2*a == b-1e-1",
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		m, err := Parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := describe(m); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"y ~ x\nf <~ a + b":                 "line 2 of the model: composites",
		"u | t1":                            "thresholds",
		"u ~*~ u":                           "scaling",
		"y ~ a*x\na > 0":                    "inequality",
		"group: 1\ny ~ x":                   "groups",
		"y ~ x:z":                           "interactions",
		"y ~ c(a, b)*x":                     "groups",
		"y ~ lower(0)*x":                    "lower() is not supported",
		`efa("e")*f =~ a`:                   "efa() is not supported",
		"y ~ x z":                           `found "z"`,
		"y ~ x - z":                         `found "-"`,
		"y ~ x +":                           "statement ends",
		"y ~ 2":                             `expected "*"`,
		"y ~ x\nz":                          "no operator",
		"y ~ y":                             "its own cause",
		"y ~ 1*x + 2*x":                     "written twice",
		"f =~ a; a ~ f":                     "written twice",
		"y ~ NA*1*x":                        "contradict",
		"y ~ (a)*x":                         "not a number",
		"d := sin(a)":                       `no function "sin"`,
		"d := " + strings.Repeat("(", 6000): "limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		for _, term := range m.Terms {
			if term.Left == "" || (term.Right == "") != (term.Op == Intercept) {
				t.Errorf("incomplete term %+v", term)
			}
		}
		for _, d := range m.Definitions {
			d.Value.Eval(make([]float64, len(d.Value.Names)))
		}
	})
}
