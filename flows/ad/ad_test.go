package ad

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(rows, cols int, seed uint64) *Param {
	return NewParam(rows, cols, rand.New(rand.NewPCG(seed, 0)).NormFloat64)
}

func near(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*(1+math.Abs(b)) })
}

// checkGradient compares both precisions with central differences, for a fixed random sum of f's result.
func checkGradient(t *testing.T, f func(tape *Tape) *Tensor, params ...*Param) {
	t.Helper()
	loss := func(tape *Tape) *Tensor {
		tape.Reset()
		tape.Seed(1, 1)
		y := f(tape)
		return y.Mul(tape.Generate(y.Rows(), y.Cols(), tape.Rand.NormFloat64)).Sum()
	}
	for _, p := range params {
		want, plain := make([]float64, p.Len()), NewTape(Float64)
		for i := range want {
			for _, step := range []float64{1e-6, -1e-6} {
				start, moved := slices.Clone(p.Values()), slices.Clone(p.Values())
				moved[i] += step
				p.Set(moved)
				want[i] += loss(plain).Values()[0] / (2 * step)
				p.Set(start)
			}
		}
		for precision, tolerance := range map[Precision]float64{Float64: 1e-6, Float32: 1e-3} {
			tape := NewTape(precision)
			tape.TrackParams = true
			for range 2 { // the second time on recycled memory
				if err := tape.Backward(loss(tape)); err != nil {
					t.Fatal(err)
				}
			}
			if got := tape.Gradient(p); !near(got, want, tolerance) {
				t.Errorf("precision %d: the gradient is %.5g, want %.5g", precision, got, want)
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, f := range map[string]func(a, b *Tensor) *Tensor{
		"arithmetic": func(a, b *Tensor) *Tensor { return a.Add(b).Mul(a).Sub(b.Div(a.Square().Shift(1))) },
		"broadcast":  func(a, b *Tensor) *Tensor { return a.Mul(b.Row(1)).Add(b.SumCols()).Sub(a.Sum()).Mul(a.SumRows()) },
		"smooth": func(a, b *Tensor) *Tensor {
			return Concat(a.Exp(), a.Tanh(), a.Sigmoid(), a.SoftClamp(2), nil, b.Softplus().Log(), b.LogSigmoid().Neg().Sqrt())
		},
		"kinked": func(a, b *Tensor) *Tensor { return Concat(a.Abs(), a.ReLU(), b.Clamp(-0.5, 0.5), a.Min(b), a.Max(b)) },
		"rearrange": func(a, b *Tensor) *Tensor {
			return Concat(a.Gather([]int{2, -1, 2}), b.Transpose().Reshape(4, 5).Slice(1, 3))
		},
		"columns": func(a, b *Tensor) *Tensor {
			return Concat(a.Softmax(), a.CumSum(), b.LogSumExp(), b.Partition(3, 0.05))
		},
		"lookup": func(a, b *Tensor) *Tensor {
			edges := a.Partition(2, 0.1)
			return edges.Pick(edges.Search(b.Row(0)), 1)
		},
		"product": func(a, b *Tensor) *Tensor { return a.MatMul(b.Transpose()).MatMul(a) },
		"square":  func(a, _ *Tensor) *Tensor { s := a.Reshape(5, 4).Slice(0, 4).Tanh(); return s.MatMul(s) },
		"dense":   func(a, b *Tensor) *Tensor { return Dense(a, a.SumCols(), b.Slice(0, 3), Layer{ReLU: true}) },
		"assign": func(a, b *Tensor) *Tensor {
			y := a.Tape().Empty(3, 5)
			y.Row(0).Assign(a.Tape().Full(1, 5, 2))
			y.Row(1).Assign(y.Row(0).Mul(a.Row(0)))
			y.Row(2).Assign(y.Slice(0, 2).SumRows().Mul(b.Row(0)))
			return y
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := random(4, 5, 1), random(4, 5, 2)
			checkGradient(t, func(tape *Tape) *Tensor { return f(tape.Param(a), tape.Param(b)) }, a, b)
		})
	}
}

func TestStaircaseSkipsOnlyZeros(t *testing.T) {
	w := random(9, 70, 1).Mask(func(i, j int) bool { return j < 7*i })
	bias, x := random(9, 1, 2), random(70, 3, 3)
	dense := func(tape *Tape, zeros *Staircase) *Tensor {
		return Dense(tape.Param(w), tape.Param(bias), tape.Param(x), Layer{Zeros: zeros})
	}
	tape, zeros := NewTape(Float64), w.Staircase()
	if got, want := dense(tape, zeros).Values(), dense(tape, nil).Values(); !near(got, want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
	checkGradient(t, func(tape *Tape) *Tensor { return dense(tape, zeros) }, w, bias, x)
}

func TestPartitionIsAFlooredSoftmaxAcrossStrips(t *testing.T) {
	p := random(5, 300, 1)
	run := func(edges func(x *Tensor) *Tensor) []float64 {
		tape := NewTape(Float64)
		x := tape.Watch(tape.Param(p))
		y := edges(x)
		if err := tape.Backward(y.Exp()); err != nil {
			t.Fatal(err)
		}
		return slices.Concat(y.Values(), x.Grad().Values())
	}
	got := run(func(x *Tensor) *Tensor { return x.Partition(2, 0.1) })
	want := run(func(x *Tensor) *Tensor { return x.Softmax().ScaleShift(0.5, 0.1).CumSum().ScaleShift(4, -2) })
	if !near(got, want, 1e-12) {
		t.Error("the fused edges or their gradients differ from the composed ones")
	}
}

// The fixed point of u = x + w·tanh(u) is differentiated by iterating on its adjoint.
func TestCustomGradientOnANestedTape(t *testing.T) {
	w, input := NewParam(2, 1, func() float64 { return 0.4 }), random(2, 3, 1)
	update := func(u, x *Tensor) *Tensor { return x.Add(u.Tape().Param(w).Mul(u.Tanh())) }
	checkGradient(t, func(tape *Tape) *Tensor {
		x := tape.Param(input)
		u := x
		_ = tape.Untracked(func() error {
			for mark, i := tape.Mark(), 0; i < 50; i++ {
				u = update(u, x)
				tape.Release(mark, u)
			}
			return nil
		})
		return tape.Custom(u, func(grad *Tensor) error {
			adjoint := grad
			for i := range 51 {
				inner := tape.Nested()
				inner.TrackParams = i == 50
				watched := inner.Watch(u)
				if err := inner.Backward(update(watched, inner.Const(x)).Mul(inner.Const(adjoint))); err != nil {
					return err
				}
				adjoint = grad.Add(tape.Copy(watched.Grad()))
			}
			x.AddGrad(adjoint)
			return nil
		}, x)
	}, w, input)
}

func TestReleaseKeepsViewsAndWhatBackwardNeeds(t *testing.T) {
	tape := NewTape(Float64)
	x, mark := tape.New(2, 1, []float64{1, 2}), tape.Mark()
	kept := x.Scale(2).Shift(1).Row(1)
	tape.Release(mark, kept)
	tape.Full(2, 1, 9)
	if kept.Values()[0] != 5 || len(tape.spare) > 0 {
		t.Errorf("the kept view is %v, and %d tensors were not reused", kept.Values(), len(tape.spare))
	}
	watched, mark := tape.Watch(x), tape.Mark()
	y := watched.Scale(3).Square()
	tape.Release(mark, y)
	if err := tape.Backward(y); err != nil || !slices.Equal(watched.Grad().Values(), []float64{18, 36}) {
		t.Errorf("the gradient is %v, %v", watched.Grad().Values(), err)
	}
}

func TestAdamFindsTheMinimumAndRespectsMasks(t *testing.T) {
	p := NewParam(50, 50, nil).Mask(func(i, j int) bool { return j <= i })
	adam, tape := NewAdam([]*Param{p}), NewTape(Float32)
	tape.TrackParams = true
	step := func(target float64) error {
		tape.Reset()
		return errors.Join(tape.Backward(tape.Param(p).Shift(-target).Square()), adam.Step(0.05, tape))
	}
	for range 400 {
		if err := step(2); err != nil {
			t.Fatal(err)
		}
	}
	if err := step(math.NaN()); !errors.Is(err, ErrNotFinite) {
		t.Errorf("a gradient of NaN gives %v", err)
	}
	for range 2 {
		if v := p.Values(); !near([]float64{v[0], v[2499]}, []float64{2, 2}, 1e-3) || v[1] != 0 {
			t.Errorf("the parameters are %v … %v", v[:2], v[2499])
		}
		adam.SwapAverage()
	}
}
