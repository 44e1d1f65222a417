package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// using runs f on the named kernels.
func using(name string, f func()) {
	defer func(before instructionSet) { active = before }(active)
	active = choose(name)
	f()
}

func onEveryTarget(t *testing.T, single, double func(*testing.T)) {
	for _, set := range supported() {
		using(set.name, func() {
			t.Run(set.name+"/float32", single)
			t.Run(set.name+"/float64", double)
		})
	}
}

func epsilon[T Float]() float64 { return either(sizeOf[T]() == 4, 0x1p-23, 0x1p-52) }

func normals[T Float](rng *rand.Rand, n int) []T {
	out := make([]T, n)
	for i := range out {
		out[i] = T(rng.NormFloat64())
	}
	return out
}

// awkward mixes numbers of many sizes with the special ones.
func awkward[T Float](rng *rand.Rand, n int) []T {
	special := []float64{0, 1, -1, math.NaN(), math.Inf(1), math.Inf(-1), 1e-40, 1e-300, 88.5, -87, 709, -708, 1e30, -1e30}
	out := normals[T](rng, n)
	for i := range out {
		out[i] *= T(math.Exp(3 * rng.NormFloat64()))
		if rng.IntN(5) == 0 {
			out[i] = T(special[rng.IntN(len(special))])
		}
	}
	return out
}

func elementwise[T Float]() map[string]func(dst, a, b, c []T) {
	all := map[string]func(dst, a, b, c []T){
		"Select":     Select[T],
		"MulAdd":     func(dst, a, _, _ []T) { MulAdd(dst, a, a, slices.Repeat([]T{3}, len(a))) },
		"Fill":       func(dst, _, _, _ []T) { Fill(dst, 2.5) },
		"ScaleShift": func(dst, a, _, _ []T) { ScaleShift(dst, a, 2, -3) },
		"Combine":    func(dst, a, b, _ []T) { Combine(dst, 2, a, -0.5, b) },
		"Clamp":      func(dst, a, _, _ []T) { Clamp(dst, a, -1, 2) },
	}
	for name, f := range map[string]func(dst, a, b []T){
		"Add": Add[T], "Sub": Sub[T], "Mul": Mul[T], "Div": Div[T], "Max": Max[T], "Less": Less[T], "Gate": Gate[T],
	} {
		all[name] = func(dst, a, b, _ []T) { f(dst, a, b) }
	}
	for name, f := range map[string]func(dst, a []T){
		"Abs": Abs[T], "Sqrt": Sqrt[T], "Exp": Exp[T], "Log": Log[T], "Tanh": Tanh[T], "Sigmoid": Sigmoid[T], "Softplus": Softplus[T],
	} {
		all[name] = func(dst, a, _, _ []T) { f(dst, a) }
	}
	return all
}

func TestElementwiseMatchesPlainGo(t *testing.T) {
	onEveryTarget(t, testElementwise[float32], testElementwise[float64])
}

func testElementwise[T Float](t *testing.T) {
	subnormal := either(sizeOf[T]() == 4, 0x1p-126, 0x1p-1022)
	for name, f := range elementwise[T]() {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{0, 1, 3, 4, 7, 8, 15, 16, 17, 33, 5001} {
			a, b, c := awkward[T](rng, n), awkward[T](rng, n), awkward[T](rng, n)
			got, want := append(make([]T, n), 7), make([]T, n)
			f(got[:n], a, b, c)
			using("go", func() { f(want, a, b, c) })
			if got[n] != 7 {
				t.Fatalf("%s wrote past %d elements", name, n)
			}
			for i := range want {
				g, w := float64(got[i]), float64(want[i])
				near := !math.IsInf(w, 0) && math.Abs(g-w) <= 4*epsilon[T]()*math.Abs(w)+subnormal
				if !near && g != w && (!math.IsNaN(g) || !math.IsNaN(w)) {
					t.Fatalf("%s(%v, %v, %v) = %v, want %v", name, a[i], b[i], c[i], g, w)
				}
			}
		}
	}
}

func TestReductionsAndConversions(t *testing.T) {
	onEveryTarget(t, testReductions[float32], testReductions[float64])
}

func testReductions[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := range 150 {
		a, b := normals[T](rng, n), normals[T](rng, n)
		single, double := make([]float32, n), make([]float64, n)
		Convert(single, a)
		Convert(double, a)
		var sum, dot float64
		for i := range a {
			sum, dot = sum+float64(a[i]), dot+float64(a[i])*float64(b[i])
			if single[i] != float32(a[i]) || double[i] != float64(a[i]) {
				t.Fatalf("%v converts to %v and %v", a[i], single[i], double[i])
			}
		}
		if math.Abs(float64(Sum(a))-sum)+math.Abs(float64(Dot(a, b))-dot) > 4*float64(n)*epsilon[T]() {
			t.Fatalf("length %d: sum %v, want %v; dot %v, want %v", n, Sum(a), sum, Dot(a, b), dot)
		}
	}
}

func TestProductsMatchTheDefinition(t *testing.T) {
	onEveryTarget(t, testProducts[float32], testProducts[float64])
}

func testProducts[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	random := func(rows, cols int) Matrix[T] {
		stride := cols + rng.IntN(3)
		return Matrix[T]{normals[T](rng, rows*stride), rows, cols, stride}
	}
	turn := func(m Matrix[T]) Matrix[T] {
		out := random(m.Cols, m.Rows)
		Transpose(out, m)
		return out
	}
	for trial := range 150 {
		m, n, k := rng.IntN(20), rng.IntN(130), []int{0, 1, 2, 7, 33, depth + 5}[trial%6]
		a, b, c, bias := random(m, k), random(k, n), random(m, n), normals[T](rng, m)
		want := Matrix[T]{slices.Clone(c.Data), m, n, c.Stride}
		form, p := rng.IntN(3), Product[T]{Add: rng.IntN(2) == 0, ReLU: rng.IntN(2) == 0}
		if rng.IntN(2) == 0 {
			p.Bias = bias
		}
		for i := 0; i < m && trial%5 < 2; i++ {
			p.Ends = append(p.Ends, i*k/m)
			clear(a.Row(i)[p.Ends[i]:])
		}
		for i := range m {
			for j := range n {
				sum := either(p.Add, c.Row(i)[j], either(p.Bias != nil, bias[i], 0))
				for l := range k {
					sum += a.Row(i)[l] * b.Row(l)[j]
				}
				want.Row(i)[j] = either(p.ReLU, max(sum, 0), sum)
			}
		}
		[]func(){
			func() { p.NN(c, a, b) },
			func() { p.TN(c, turn(a), b) },
			func() { p.NT(c, a, turn(b)) },
		}[form]()
		for i := range c.Data { // the gaps between rows must not change either
			if !(math.Abs(float64(c.Data[i]-want.Data[i])) <= 8*float64(k)*epsilon[T]()) {
				t.Fatalf("form %d, %d×%d×%d: element %d is %v, want %v", form, m, k, n, i, c.Data[i], want.Data[i])
			}
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, size := range [][3]int{{64, 64, 128}, {184, 64, 256}, {256, 256, 128}} {
		m, k, n := size[0], size[1], size[2]
		run := func(name string, f func()) {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", m, k, n, name), func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(2*float64(m*n*k*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
		c32, a32, b32 := operands[float32](m, k, n)
		c64, a64, b64 := operands[float64](m, k, n)
		for _, set := range supported() {
			using(set.name, func() {
				run(set.name+"/float32", func() { MatMul(c32, a32, b32) })
				run(set.name+"/float32/NT", func() { AddMatMulNT(a32, c32, b32); clear(a32.Data) })
				run(set.name+"/float64", func() { MatMul(c64, a64, b64) })
			})
		}
		c32, a32, b32 = operands[float32](m, k, n)
		run("gonum/float32", func() {
			gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, m, n, k, 1, a32.Data, k, b32.Data, n, 0, c32.Data, n)
		})
	}
}

func operands[T Float](m, k, n int) (c, a, b Matrix[T]) {
	rng := rand.New(rand.NewPCG(7, 8))
	return Dense(make([]T, m*n), m, n), Dense(normals[T](rng, m*k), m, k), Dense(normals[T](rng, k*n), k, n)
}

func BenchmarkElementwise(b *testing.B) {
	b.Run("float32", benchmarkElementwise[float32])
	b.Run("float64", benchmarkElementwise[float64])
}

func benchmarkElementwise[T Float](b *testing.B) {
	dst, a := make([]T, 1024), normals[T](rand.New(rand.NewPCG(9, 10)), 1024)
	Abs(a, a)
	for _, name := range []string{"Add", "Exp", "Log", "Tanh", "Softplus"} {
		f := elementwise[T]()[name]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f(dst, a, a, a)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(a)), "ns/element")
		})
	}
}
