package formula

import (
	"math"
	"strings"
	"testing"
)

func TestArithmetic(t *testing.T) {
	for text, want := range map[string]float64{
		"a - b - 1":              -2,
		"a + b * 2":              8,
		"-a^2":                   -4,
		"a^b^2":                  512,
		"a^-1 / (b - 1)":         0.25,
		`exp(log("x y")) * 年齢.2`: 6,
		"1.5e1 + a":              17,
	} {
		f, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Eval([]float64{2, 3}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestErrorsNameTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"a +":                      "a number or a name",
		"a b":                      "an operator at character 3",
		"(a":                       "closing parenthesis",
		"lg(a)":                    `did you mean "log"`,
		`"a`:                       "not terminated",
		strings.Repeat("(", 99999): "limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`-a^2 + log("b c") / 3e2`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if (parsed == nil) == (err == nil) {
			t.Fatalf("got %v and %v", parsed, err)
		}
		if err == nil {
			parsed.Eval(make([]float64, len(parsed.Names)))
		}
	})
}
