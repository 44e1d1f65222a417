// Package formula reads arithmetic on named numbers, such as
// `revenue - 0.2 * log("unit cost")^2`.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	"github.com/causalflow/causalflow/internal/suggest"
)

// maxTokens bounds a formula's size, and with it the depth of the recursion.
const maxTokens = 5000

// A Formula is parsed arithmetic.
type Formula struct {
	// Names are its variables, in order of first use.
	Names []string
	// Eval computes it from their values, in that order.
	Eval func(values []float64) float64
}

type term = func(values []float64) float64

var functions = map[string]func(float64) float64{
	"abs": math.Abs, "exp": math.Exp, "log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "sqrt": math.Sqrt,
}

const signPrecedence = 3

var operators = map[rune]struct {
	precedence, ofRightSide int
	apply                   func(a, b float64) float64
}{
	'+': {1, 2, func(a, b float64) float64 { return a + b }},
	'-': {1, 2, func(a, b float64) float64 { return a - b }},
	'*': {2, 3, func(a, b float64) float64 { return a * b }},
	'/': {2, 3, func(a, b float64) float64 { return a / b }},
	'^': {4, 4, math.Pow},
}

// Parse reads + - * / ^, parentheses, numbers, a few functions, and names,
// which take double quotes unless they are letters, digits, _ and . alone.
func Parse(text string) (*Formula, error) {
	var p parser
	p.scanner.Init(strings.NewReader(text))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanStrings
	p.scanner.Error = func(_ *scanner.Scanner, message string) { p.fail(errors.New(message)) }
	p.scanner.IsIdentRune = func(r rune, i int) bool {
		return r == '_' || unicode.IsLetter(r) || i > 0 && (r == '.' || unicode.IsDigit(r) || unicode.IsMark(r))
	}
	p.advance()
	eval := p.expression(1)
	if p.token != scanner.EOF {
		p.expected("an operator")
	}
	if p.err != nil {
		return nil, fmt.Errorf("formula %.80q: %w", text, p.err)
	}
	return &Formula{Names: p.names, Eval: eval}, nil
}

// A parser keeps its first error and sees only the end of the text after it.
type parser struct {
	scanner scanner.Scanner
	token   rune
	count   int
	names   []string
	err     error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.token = scanner.EOF
}

func (p *parser) expected(what string) {
	p.fail(fmt.Errorf("expected %s at character %d", what, p.scanner.Column))
}

func (p *parser) advance() {
	p.token = p.scanner.Scan()
	p.count++
	if p.count > maxTokens || p.err != nil {
		p.fail(fmt.Errorf("longer than the limit of %d symbols", maxTokens))
	}
}

func (p *parser) expression(precedence int) term {
	result := p.operand()
	for {
		operator, ok := operators[p.token]
		if !ok || operator.precedence < precedence {
			return result
		}
		p.advance()
		left, right := result, p.expression(operator.ofRightSide)
		result = func(v []float64) float64 { return operator.apply(left(v), right(v)) }
	}
}

func (p *parser) operand() term {
	token, text := p.token, p.scanner.TokenText()
	switch token {
	case '(':
		p.advance()
		inner := p.expression(1)
		if p.token != ')' {
			p.expected("a closing parenthesis")
		}
		p.advance()
		return inner
	case '-':
		p.advance()
		inner := p.expression(signPrecedence)
		return func(v []float64) float64 { return -inner(v) }
	case scanner.Int, scanner.Float:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			p.expected("a decimal number")
		}
		p.advance()
		return func([]float64) float64 { return number }
	case scanner.String:
		name, _ := strconv.Unquote(text) // The scanner has reported any fault in it.
		p.advance()
		return p.variable(strings.TrimSpace(name))
	case scanner.Ident:
		p.advance()
		if p.token == '(' {
			return p.call(text)
		}
		return p.variable(text)
	}
	p.expected("a number or a name")
	return nil
}

func (p *parser) call(name string) term {
	function, ok := functions[name]
	if !ok {
		p.fail(fmt.Errorf("no function %q: %s", name, suggest.Remedy(name, slices.Sorted(maps.Keys(functions)))))
	}
	argument := p.operand()
	return func(v []float64) float64 { return function(argument(v)) }
}

func (p *parser) variable(name string) term {
	i := slices.Index(p.names, name)
	if i < 0 {
		i, p.names = len(p.names), append(p.names, name)
	}
	return func(v []float64) float64 { return v[i] }
}
