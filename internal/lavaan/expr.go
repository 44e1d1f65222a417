package lavaan

import (
	"math"
	"strconv"
	"strings"

	"github.com/causalflow/causalflow/internal/formula"
)

// An Expr is arithmetic on labels.
type Expr struct {
	Text string // as written, without blanks
	*formula.Formula
}

// expression reads up to "==", an unmatched ")" or the end of the statement.
func (s *scanner) expression() Expr {
	line, depth := s.next.line, 0
	var parts []string
	for !s.next.endsStatement() && !s.next.is(string(Equal)) && (depth > 0 || !s.next.is(")")) {
		t := s.take()
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.kind == quotedToken:
			t.text = strconv.Quote(t.text)
		}
		parts = append(parts, t.text)
	}
	parsed, err := formula.Parse(strings.Join(parts, " "))
	if err != nil {
		s.fail(line, "%v", err)
	}
	return Expr{strings.Join(parts, ""), parsed}
}

func (s *scanner) constantExpression() *float64 {
	e := s.expression()
	if s.err == nil && len(e.Names) == 0 {
		if value := e.Eval(nil); !math.IsNaN(value) && !math.IsInf(value, 0) {
			return &value
		}
	}
	s.fail(s.next.line, "%.40s is not a number", e.Text)
	return nil
}

func (s *scanner) signedNumber() *float64 {
	if s.accept("(") {
		defer s.require(")")
		return s.constantExpression()
	}
	sign := ""
	if s.accept("-") {
		sign = "-"
	}
	if s.next.kind != numberToken {
		s.expected("a variable")
	}
	t := s.take()
	value, err := strconv.ParseFloat(sign+t.text, 64)
	if err != nil {
		s.fail(t.line, "the number %.40s is out of range", t.text)
	}
	return &value
}
