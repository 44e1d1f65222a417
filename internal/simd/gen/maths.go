package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// ln 2 in two parts, the first so short that its product with an exponent is exact.
const (
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
)

func (t target) mantissaBits() int { return byPrecision(t, 23, 52) }
func (t target) bias() float64     { return byPrecision(t, 127.0, 1023.0) }

// unit is the least number whose last mantissa bit is worth one.
func (t target) unit() float64 { return math.Ldexp(1, t.mantissaBits()) }

// series is the sum of coefficient(i)·xⁱ over the first terms, by Horner's rule.
func (t target) series(x value, terms int, coefficient func(i int) float64) value {
	sum := t.copyOf(t.constant(coefficient(terms - 1)))
	for i := terms - 2; i >= 0; i-- {
		byPrecision(t, build.VFMADD213PS, build.VFMADD213PD)(t.constant(coefficient(i)), x, sum)
	}
	return sum
}

// roundedProduct is the whole number nearest to x·factor.
func (t target) roundedProduct(x value, factor float64) value {
	shifter := t.constant(1.5 * t.unit())
	return t.sub(t.fma(x, t.constant(factor), shifter), shifter)
}

// powerOfTwo is 2ⁿ for a whole n within the normal exponents.
func (t target) powerOfTwo(n value) value {
	biased := t.add(n, t.constant(t.unit()+t.bias()))
	return t.binary(build.VPSLLD, build.VPSLLQ, biased, operand.U8(t.mantissaBits()))
}

// splitExp finds a whole n and a small q with eˣ = 2ⁿ(1+q).
func (t target) splitExp(x value) (n, q value) {
	n = t.roundedProduct(x, math.Log2E)
	r := t.fma(n, t.constant(-ln2Low), t.fma(n, t.constant(-ln2High), x))
	taylor := func(i int) float64 { return 1 / math.Gamma(float64(i+2)) }
	return n, t.mul(r, t.series(r, byPrecision(t, 7, 13), taylor))
}

func (t target) exp(x value) value {
	limit := byPrecision(t, 110.0, 750.0) // past overflow and past the last subnormal
	n, q := t.splitExp(t.atMost(t.constant(limit), t.atLeast(t.constant(-limit), x)))
	mantissa := t.add(q, t.constant(1))
	if t.avx512() {
		return t.binary(build.VSCALEFPS, build.VSCALEFPD, mantissa, n)
	}
	half := t.roundedProduct(n, 0.5) // 2ⁿ itself may be out of range
	return t.mul(t.mul(mantissa, t.powerOfTwo(half)), t.powerOfTwo(t.sub(n, half)))
}

// tanh goes through e^(-2|x|) - 1, which keeps its precision near zero.
func (t target) tanh(x value) value {
	n, q := t.splitExp(t.mul(t.atMost(t.constant(20), t.abs(x)), t.constant(-2)))
	scale := t.powerOfTwo(n)
	e := t.fma(scale, q, t.sub(scale, t.constant(1)))
	return t.or(t.abs(t.div(e, t.add(e, t.constant(2)))), t.and(x, t.signBit()))
}

func (t target) sigmoid(x value) value {
	return t.div(t.constant(1), t.add(t.exp(t.neg(x)), t.constant(1)))
}

// log1p is log(1+f) = 2 atanh(f/(2+f)). The terms must suit the range of f.
func (t target) log1p(f value, terms int) value {
	s := t.div(f, t.add(f, t.constant(2)))
	return t.mul(s, t.series(t.mul(s, s), terms, func(i int) float64 { return 2 / float64(2*i+1) }))
}

func (t target) softplus(x value) value {
	small := t.exp(t.or(x, t.signBit()))
	return t.add(t.log1p(small, byPrecision(t, 7, 16)), t.atLeast(t.constant(0), x))
}

// log splits x into 2ⁿ·m with m between √½ and √2.
func (t target) log(x value) value {
	leastNormal, rootHalf := t.constant(math.Exp2(1-t.bias())), t.patternOf(math.Sqrt2/2)
	normal := t.where(x, less, leastNormal, t.mul(x, t.constant(t.unit())), x)
	offset := t.unit() + t.bias()
	offsets := t.where(x, less, leastNormal, t.constant(offset+float64(t.mantissaBits())), t.constant(offset))

	shifted := t.addInt(normal, t.bits(t.patternOf(1)-rootHalf))
	exponent := t.binary(build.VPSRLD, build.VPSRLQ, shifted, operand.U8(t.mantissaBits()))
	n := t.sub(t.or(exponent, t.constant(t.unit())), offsets)
	m := t.addInt(t.and(shifted, t.bits(1<<t.mantissaBits()-1)), t.bits(rootHalf))

	y := t.log1p(t.sub(m, t.constant(1)), byPrecision(t, 5, 10))
	y = t.fma(n, t.constant(ln2High), t.fma(n, t.constant(ln2Low), y))
	y = t.where(x, less, t.constant(math.Inf(1)), y, x)
	y = t.where(x, less, t.constant(0), t.constant(math.NaN()), y)
	return t.where(x, equal, t.constant(0), t.constant(math.Inf(-1)), y)
}
