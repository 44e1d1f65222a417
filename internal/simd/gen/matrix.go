package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A panel is a strip of a matrix product, a few vectors wide and m rows high.
type panel struct {
	target
	vectors                int
	mask                   operand.Op // of the columns, when the panel is one vector wide
	c, a, bias, ends       reg.Register
	aRow, aColumn, bStride reg.Register
}

// emitPanel emits c = max(start + a·b, floor), where start is c itself if
// biasStep is negative and otherwise bias[i·biasStep] in row i. Unless ends is
// nil, row i of a is zero from column ends[i]-done on. Strides are in bytes.
func (t target) emitPanel(vectors int) string {
	name := t.begin(fmt.Sprintf("Panel%dx", vectors),
		"func(c, a, b, bias *byte, ends *int, m, n, k, done, cStride, aRow, aColumn, bStride, biasStep int, floor float64)")
	p := panel{target: t, vectors: vectors, c: argument("c"), a: argument("a"), bias: argument("bias"), ends: argument("ends"),
		aRow: argument("aRow"), aColumn: argument("aColumn"), bStride: argument("bStride")}
	if vectors == 1 {
		p.mask = t.firstLanes(argument("n"))
	}
	m := argument("m")
	for _, height := range []int{6, 4, 2, 1} {
		label := fmt.Sprintf("rows%d", height)
		countDown(label, m, height, func() { p.block(label, height) })
	}
	end()
	return name
}

// block keeps height rows of the panel in registers through the whole sum.
func (p panel) block(label string, height int) {
	sums := p.start(label, height)
	k := p.terms(label, height)
	build.TESTQ(k, k)
	build.JLE(operand.LabelRef(label + "Summed"))
	b, upper, lower := argument("b"), build.GP64(), build.GP64()
	build.MOVQ(p.a, upper)
	build.LEAQ(operand.Mem{Base: p.a, Index: p.aRow, Scale: 2}, lower)
	build.ADDQ(p.aRow, lower)
	build.Label(label + "Sum")
	row := make([]value, p.vectors)
	for j := range row {
		row[j] = p.load(at(b, j*p.width), p.mask)
	}
	for i := range sums {
		element := at([]reg.Register{upper, lower}[i/3], 0)
		if i%3 > 0 {
			element = element.Idx(p.aRow, uint8(i%3))
		}
		factor := p.broadcast(element)
		for j, sum := range sums[i] {
			p.accumulate(sum, factor, row[j])
		}
	}
	build.ADDQ(p.aColumn, upper)
	build.ADDQ(p.aColumn, lower)
	build.ADDQ(p.bStride, b)
	build.DECQ(k)
	build.JNZ(operand.LabelRef(label + "Sum"))
	build.Label(label + "Summed")

	cStride, floor := argument("cStride"), p.scalar("floor")
	for i := range sums {
		for j, sum := range sums[i] {
			p.store(at(p.c, j*p.width), p.atLeast(floor, sum), p.mask)
		}
		build.ADDQ(cStride, p.c)
		build.ADDQ(p.aRow, p.a)
	}
}

// terms is the number of columns of a that are not zero throughout the block.
func (p panel) terms(label string, height int) reg.Register {
	k, last := argument("k"), build.GP64()
	build.TESTQ(p.ends, p.ends)
	build.JZ(operand.LabelRef(label + "Counted"))
	build.MOVQ(at(p.ends, 8*(height-1)), last)
	advance(8*height, p.ends)
	build.SUBQ(argument("done"), last)
	build.CMPQ(last, k)
	build.CMOVQLT(last, k)
	build.Label(label + "Counted")
	return k
}

// start loads the block's sums from the bias or from c.
func (p panel) start(label string, height int) [][]value {
	sums := make([][]value, height)
	biasStep := argument("biasStep")
	build.TESTQ(biasStep, biasStep)
	build.JS(operand.LabelRef(label + "Resume"))
	for i := range sums {
		sums[i] = []value{p.broadcast(at(p.bias, 0))}
		for range p.vectors - 1 {
			sums[i] = append(sums[i], p.copyOf(sums[i][0]))
		}
		build.ADDQ(biasStep, p.bias)
	}
	build.JMP(operand.LabelRef(label + "Started"))
	build.Label(label + "Resume")
	c, cStride := build.GP64(), argument("cStride")
	build.MOVQ(p.c, c)
	for i := range sums {
		for j, sum := range sums[i] {
			p.loadInto(sum, at(c, j*p.width), p.mask)
		}
		build.ADDQ(cStride, c)
	}
	build.Label(label + "Started")
	return sums
}

// emitTranspose turns one vector's worth of rows of a into columns of dst, half
// a vector of the n columns at a time. Strides are in bytes.
func (t target) emitTranspose() {
	t.begin("Transpose", "func(dst, a *byte, n, dstStride, aStride int)")
	dst, a, n := argument("dst"), argument("a"), argument("n")
	dstStride, aStride := argument("dstStride"), argument("aStride")
	side := t.lanes() / 2
	countDown("block", n, side, func() {
		rows, from := make([]value, side), build.GP64()
		build.MOVQ(a, from)
		for i := range t.lanes() {
			if i < side {
				rows[i] = build.YMM()
				build.VBROADCASTF128(at(from, 0), rows[i])
			} else {
				build.VINSERTF128(operand.U8(1), at(from, 0), rows[i-side], rows[i-side])
			}
			build.ADDQ(aStride, from)
		}
		for done := 1; done < side; done *= 2 {
			rows = t.interleave(rows)
		}
		for _, row := range rows {
			build.VMOVUPS(row, at(dst, 0))
			build.ADDQ(dstStride, dst)
		}
		advance(16, a)
	})
	end()
}

// interleave is a perfect shuffle within 128-bit lanes; log₂(len(rows)) of them transpose.
func (t target) interleave(rows []value) []value {
	var out []value
	for i, first := range rows[:len(rows)/2] {
		second := rows[i+len(rows)/2]
		out = append(out,
			t.binary(build.VUNPCKLPS, build.VUNPCKLPD, first, second),
			t.binary(build.VUNPCKHPS, build.VUNPCKHPD, first, second))
	}
	return out
}
