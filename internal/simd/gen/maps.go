package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// operands are a vector from each input slice, and the broadcast scalars.
type operands struct{ a, b, c, p, q value }

// A mapping is an element-wise function of some slices and some scalars.
type mapping struct {
	name            string
	slices, scalars int
	body            func(t target, in operands) value
}

var maps = []mapping{
	{"Fill", 0, 1, func(_ target, in operands) value { return in.p }},
	{"Add", 2, 0, func(t target, in operands) value { return t.add(in.a, in.b) }},
	{"Sub", 2, 0, func(t target, in operands) value { return t.sub(in.a, in.b) }},
	{"Mul", 2, 0, func(t target, in operands) value { return t.mul(in.a, in.b) }},
	{"Div", 2, 0, func(t target, in operands) value { return t.div(in.a, in.b) }},
	{"Max", 2, 0, func(t target, in operands) value { return t.atLeast(in.a, in.b) }},
	{"MulAdd", 3, 0, func(t target, in operands) value { return t.fma(in.a, in.b, in.c) }},
	{"ScaleShift", 1, 2, func(t target, in operands) value { return t.fma(in.a, in.p, in.q) }},
	{"Combine", 2, 2, func(t target, in operands) value { return t.fma(in.a, in.p, t.mul(in.b, in.q)) }},
	{"Clamp", 1, 2, func(t target, in operands) value { return t.atMost(in.q, t.atLeast(in.p, in.a)) }},
	{"Less", 2, 0, func(t target, in operands) value { return t.where(in.a, less, in.b, t.constant(1), t.constant(0)) }},
	{"Select", 3, 0, func(t target, in operands) value { return t.where(t.constant(0), less, in.a, in.b, in.c) }},
	{"Gate", 2, 0, func(t target, in operands) value { return t.where(t.constant(0), less, in.a, in.b, t.constant(0)) }},
	{"Abs", 1, 0, func(t target, in operands) value { return t.abs(in.a) }},
	{"Sqrt", 1, 0, func(t target, in operands) value { return t.sqrt(in.a) }},
	{"Exp", 1, 0, func(t target, in operands) value { return t.exp(in.a) }},
	{"Log", 1, 0, func(t target, in operands) value { return t.log(in.a) }},
	{"Tanh", 1, 0, func(t target, in operands) value { return t.tanh(in.a) }},
	{"Sigmoid", 1, 0, func(t target, in operands) value { return t.sigmoid(in.a) }},
	{"Softplus", 1, 0, func(t target, in operands) value { return t.softplus(in.a) }},
}

// emitMap runs the same arithmetic on whole vectors and on the masked rest, so
// that a result does not depend on its place in the slice.
func (t target) emitMap(m mapping) string {
	name := t.begin(m.name, "func(dst, a, b, c *byte, n int, p, q float64)")
	dst, n, sources := argument("dst"), argument("n"), arguments(m.slices)
	var scalars [2]value
	for i, scalar := range []string{"p", "q"}[:m.scalars] {
		scalars[i] = t.scalar(scalar)
	}
	step := func(mask operand.Op) {
		var in [3]value
		for i, source := range sources {
			in[i] = t.load(at(source, 0), mask)
		}
		t.store(at(dst, 0), m.body(t, operands{in[0], in[1], in[2], scalars[0], scalars[1]}), mask)
	}
	t.sweep(n, append(sources, dst), step)
	end()
	return name
}

func arguments(count int) []reg.Register {
	var pointers []reg.Register
	for _, name := range []string{"a", "b", "c"}[:count] {
		pointers = append(pointers, argument(name))
	}
	return pointers
}

// sweep runs step on each whole vector of n elements, then under a mask on what is left.
func (t target) sweep(n reg.Register, pointers []reg.Register, step func(mask operand.Op)) {
	countDown("whole", n, t.lanes(), func() {
		step(nil)
		advance(t.width, pointers...)
	})
	build.TESTQ(n, n)
	build.JZ(operand.LabelRef("swept"))
	step(t.firstLanes(n))
	build.Label("swept")
}

// emitReduction sums one slice, or the products of two.
func (t target) emitReduction(kernel string, slices int) string {
	name := t.begin(kernel, "func(a, b *byte, n int) float64")
	n, sources := argument("n"), arguments(slices)
	var sums [4]value // independent chains hide the latency of addition
	for i := range sums {
		sums[i] = t.copyOf(t.constant(0))
	}
	step := func(i int, mask operand.Op) {
		factor := t.constant(1)
		if slices == 2 {
			factor = t.load(at(sources[1], i*t.width), mask)
		}
		t.accumulate(sums[i], t.load(at(sources[0], i*t.width), mask), factor)
	}
	countDown("unrolled", n, len(sums)*t.lanes(), func() {
		for i := range sums {
			step(i, nil)
		}
		advance(len(sums)*t.width, sources...)
	})
	t.sweep(n, sources, func(mask operand.Op) { step(0, mask) })
	total := t.sumOfLanes(t.add(t.add(sums[0], sums[1]), t.add(sums[2], sums[3])).(reg.VecVirtual))
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
	return name
}

// sumOfLanes folds v in halves down to one float64.
func (t target) sumOfLanes(v reg.VecVirtual) reg.Register {
	add, upper := byPrecision(t, build.VADDPS, build.VADDPD), t.register()
	if t.avx512() {
		build.VEXTRACTF64X4(operand.U8(1), v, upper.AsY())
		add(upper.AsY(), v.AsY(), v.AsY())
	}
	x := v.AsX()
	build.VEXTRACTF128(operand.U8(1), v.AsY(), upper.AsX())
	add(upper.AsX(), x, x)
	build.VUNPCKHPD(x, x, upper.AsX())
	add(upper.AsX(), x, x)
	if t.size == 4 {
		build.VHADDPS(x, x, x)
		build.VCVTSS2SD(x, x, x)
	}
	return x
}

// emitConvert converts whole groups of four from the other precision to the target's.
func (t target) emitConvert() {
	t.begin("Convert", "func(dst, a *byte, n int)")
	dst, a, n := argument("dst"), argument("a"), argument("n")
	countDown("group", n, 4, func() {
		out := byPrecision(t, build.XMM, build.YMM)()
		byPrecision(t, build.VCVTPD2PSY, build.VCVTPS2PD)(at(a, 0), out)
		build.VMOVUPS(out, at(dst, 0))
		advance(4*t.size, dst)
		advance(byPrecision(t, 32, 16), a)
	})
	end()
}
