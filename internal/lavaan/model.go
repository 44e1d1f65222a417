// Package lavaan reads the model syntax of the R package lavaan. It reports
// what the text says and adds no defaults; what it cannot represent it refuses.
package lavaan

import (
	"fmt"
	"regexp"
	"strings"
)

// An Op relates the two sides of a statement.
type Op string

// The operators.
const (
	Regression Op = "~"
	Loading    Op = "=~"
	Covariance Op = "~~"
	Intercept  Op = "~1"
	Defined    Op = ":="
	Equal      Op = "=="
)

// A Relation names one parameter. An intercept has no Right.
type Relation struct {
	Left  string
	Op    Op
	Right string
}

func (r Relation) String() string {
	if r.Op == Intercept {
		return r.Left + " ~ 1"
	}
	return fmt.Sprintf("%s %s %s", r.Left, r.Op, r.Right)
}

// Key is the same for every way of writing one parameter.
func (r Relation) Key() Relation {
	switch {
	case r.Op == Loading:
		return Relation{r.Right, Regression, r.Left}
	case r.Op == Covariance && r.Right < r.Left:
		return Relation{r.Right, Covariance, r.Left}
	}
	return r
}

// A Term is a parameter with its modifiers.
type Term struct {
	Relation
	Label string
	Fixed *float64 // 0.5*x
	Start *float64 // start(0.5)*x
	Freed bool     // NA*x
}

// Absent reports whether the term is fixed at zero.
func (t Term) Absent() bool { return t.Fixed != nil && *t.Fixed == 0 }

// A Definition is name := expression.
type Definition struct {
	Name  string
	Value Expr
}

// A Constraint is expression == expression.
type Constraint struct{ Left, Right Expr }

// A Model is a text's statements, in the order written.
type Model struct {
	Terms       []Term
	Definitions []Definition
	Constraints []Constraint
}

// Latent returns the variables that =~ defines, in the order written.
func (m *Model) Latent() []string {
	var names []string
	seen := map[string]bool{}
	for _, t := range m.Terms {
		if t.Op == Loading && !seen[t.Left] {
			seen[t.Left], names = true, append(names, t.Left)
		}
	}
	return names
}

var (
	quotesAndComments = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`\n]*`|[#!].*")
	arrow             = regexp.MustCompile(`->|<-|[→←↔]`)
)

// Detect reports whether the text is lavaan syntax rather than arrows.
func Detect(text string) bool {
	if !strings.Contains(text, "~") {
		return false
	}
	code := quotesAndComments.ReplaceAllString(text, " ")
	return strings.Contains(code, "~") && !arrow.MatchString(code)
}
