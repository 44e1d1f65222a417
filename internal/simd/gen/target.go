package main

import (
	"fmt"
	"log"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	value       = operand.Op // a vector, in a register or in memory
	instruction = func(...operand.Op)
)

// A target is a vector width and an element size, both in bytes. Its methods
// emit one step of arithmetic each and hide how the instruction sets differ.
type target struct{ width, size int }

func (t target) lanes() int   { return t.width / t.size }
func (t target) avx512() bool { return t.width == 64 }

func (t target) isa() string {
	if t.avx512() {
		return "avx512"
	}
	return "avx2"
}

func (t target) name(kernel string) string {
	return fmt.Sprintf("%s%s%d", t.isa(), kernel, 8*t.size)
}

// begin opens a function and returns its name.
func (t target) begin(kernel, signature string) string {
	build.TEXT(t.name(kernel), attr.NOSPLIT, signature)
	build.Pragma("noescape")
	return t.name(kernel)
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func byPrecision[V any](t target, single, double V) V {
	if t.size == 4 {
		return single
	}
	return double
}

func (t target) register() reg.VecVirtual {
	if t.avx512() {
		return build.ZMM()
	}
	return build.YMM()
}

var constants = map[uint64]operand.Mem{}

// bits is a vector in memory with the given bit pattern in every lane.
func (t target) bits(pattern uint64) value {
	pattern = byPrecision(t, pattern<<32|pattern&math.MaxUint32, pattern)
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = build.GLOBL(fmt.Sprintf("x%016x", pattern), attr.RODATA|attr.NOPTR)
		for i := range 8 {
			build.DATA(8*i, operand.U64(pattern))
		}
	}
	return constants[pattern]
}

func (t target) patternOf(x float64) uint64 {
	return byPrecision(t, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

func (t target) constant(x float64) value { return t.bits(t.patternOf(x)) }

func (t target) copyOf(a value) value {
	out := t.register()
	build.VMOVUPS(a, out)
	return out
}

func (t target) inRegister(a value) value {
	if operand.IsMem(a) {
		return t.copyOf(a)
	}
	return a
}

func (t target) broadcast(scalar operand.Op) value {
	out := t.register()
	byPrecision(t, build.VBROADCASTSS, build.VBROADCASTSD)(scalar, out)
	return out
}

// scalar broadcasts a float64 argument. It avoids build.Load, whose SSE
// instruction would stall some processors while wide registers are in use.
func (t target) scalar(name string) value {
	argument, err := build.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	x := build.XMM()
	build.VMOVSD(argument.Addr, x)
	if t.size == 4 {
		build.VCVTSD2SS(x, x, x)
	}
	return t.broadcast(x)
}

func (t target) binary(single, double instruction, a, b value) value {
	out := t.register()
	byPrecision(t, single, double)(b, t.inRegister(a), out)
	return out
}

func (t target) add(a, b value) value    { return t.binary(build.VADDPS, build.VADDPD, a, b) }
func (t target) sub(a, b value) value    { return t.binary(build.VSUBPS, build.VSUBPD, a, b) }
func (t target) mul(a, b value) value    { return t.binary(build.VMULPS, build.VMULPD, a, b) }
func (t target) div(a, b value) value    { return t.binary(build.VDIVPS, build.VDIVPD, a, b) }
func (t target) and(a, b value) value    { return t.binary(build.VANDPS, build.VANDPD, a, b) }
func (t target) or(a, b value) value     { return t.binary(build.VORPS, build.VORPD, a, b) }
func (t target) xor(a, b value) value    { return t.binary(build.VXORPS, build.VXORPD, a, b) }
func (t target) addInt(a, b value) value { return t.binary(build.VPADDD, build.VPADDQ, a, b) }

// atMost and atLeast pass on a NaN in x: the instructions return their second operand then.
func (t target) atMost(limit, x value) value  { return t.binary(build.VMINPS, build.VMINPD, limit, x) }
func (t target) atLeast(limit, x value) value { return t.binary(build.VMAXPS, build.VMAXPD, limit, x) }

func (t target) signBit() value    { return t.bits(1 << (8*t.size - 1)) }
func (t target) neg(a value) value { return t.xor(a, t.signBit()) }
func (t target) abs(a value) value { return t.and(a, t.bits(1<<(8*t.size-1)-1)) }

func (t target) sqrt(a value) value {
	out := t.register()
	byPrecision(t, build.VSQRTPS, build.VSQRTPD)(a, out)
	return out
}

// accumulate adds a·b to the register sum.
func (t target) accumulate(sum, a, b value) {
	byPrecision(t, build.VFMADD231PS, build.VFMADD231PD)(b, a, sum)
}

// fma is a·b + c.
func (t target) fma(a, b, c value) value {
	out := t.copyOf(c)
	t.accumulate(out, t.inRegister(a), b)
	return out
}

// The comparisons that where takes; a NaN satisfies none.
const (
	equal = 0x00
	less  = 0x11
)

// where is yes in the lanes in which a compares to b as asked, and no in the rest.
func (t target) where(a value, comparison uint8, b, yes, no value) value {
	compare := byPrecision(t, build.VCMPPS, build.VCMPPD)
	out := t.register()
	if t.avx512() {
		mask := build.K()
		compare(operand.U8(comparison), b, t.inRegister(a), mask)
		byPrecision(t, build.VBLENDMPS, build.VBLENDMPD)(yes, t.inRegister(no), mask, out)
		return out
	}
	compare(operand.U8(comparison), b, t.inRegister(a), out)
	byPrecision(t, build.VBLENDVPS, build.VBLENDVPD)(out, yes, t.inRegister(no), out)
	return out
}

// firstLanes is a mask of the first n lanes, for load and store.
func (t target) firstLanes(n reg.Register) operand.Op {
	if t.avx512() {
		ones, mask := build.GP64(), build.K()
		build.MOVQ(operand.I32(-1), ones)
		build.BZHIQ(n, ones, ones)
		build.KMOVW(ones.As32(), mask)
		return mask
	}
	bytes := build.GP64()
	build.IMUL3Q(operand.U8(t.size), n, bytes)
	mask := build.YMM()
	build.VMOVQ(bytes, mask.AsX())
	build.VPBROADCASTD(mask.AsX(), mask)
	build.VPCMPGTD(wordOffsets, mask, mask)
	return mask
}

// wordOffsets holds the offset in bytes of each 32-bit word of an AVX2 vector.
var wordOffsets = func() operand.Mem {
	table := build.GLOBL("wordOffsets", attr.RODATA|attr.NOPTR)
	for offset := 0; offset < 32; offset += 4 {
		build.DATA(offset, operand.U32(offset))
	}
	return table
}()

// load reads a vector. Lanes outside a non-nil mask are zero, and their memory is not touched.
func (t target) load(from operand.Mem, mask operand.Op) value {
	out := t.register()
	t.loadInto(out, from, mask)
	return out
}

func (t target) loadInto(out value, from operand.Mem, mask operand.Op) {
	switch {
	case mask == nil:
		build.VMOVUPS(from, out)
	case t.avx512():
		byPrecision(t, build.VMOVUPS_Z, build.VMOVUPD_Z)(from, mask, out)
	default:
		build.VMASKMOVPS(from, mask, out)
	}
}

func (t target) store(to operand.Mem, v value, mask operand.Op) {
	switch {
	case mask == nil:
		build.VMOVUPS(v, to)
	case t.avx512():
		byPrecision(t, build.VMOVUPS, build.VMOVUPD)(v, mask, to)
	default:
		build.VMASKMOVPS(v, mask, to)
	}
}

// countDown repeats body while at least step is left of n, and takes step off n each time.
func countDown(label string, n reg.Register, step int, body func()) {
	build.CMPQ(n, operand.U8(step))
	build.JL(operand.LabelRef(label + "Done"))
	build.Label(label)
	body()
	build.SUBQ(operand.U8(step), n)
	build.CMPQ(n, operand.U8(step))
	build.JGE(operand.LabelRef(label))
	build.Label(label + "Done")
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.U32(bytes), p)
	}
}
