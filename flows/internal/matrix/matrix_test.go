package matrix

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/flows/ad"
)

func dense(x *ad.Tensor) *mat.Dense { return mat.NewDense(x.Rows(), x.Cols(), x.Values()) }

func TestExpMatchesGonum(t *testing.T) {
	tape := ad.NewTape(ad.Float64)
	for _, scale := range []float64{0, 0.01, 1, 4} {
		a := tape.Generate(4, 4, tape.Rand.NormFloat64).Scale(scale)
		var want mat.Dense
		want.Exp(dense(a))
		if !mat.EqualApprox(dense(Exp(a)), &want, 1e-10) {
			t.Errorf("at scale %v, got %v, want %v", scale, Exp(a).Values(), want.RawMatrix().Data)
		}
	}
}

func TestReflectionsAreAProduct(t *testing.T) {
	tape := ad.NewTape(ad.Float64)
	v, want := tape.Generate(4, 3, tape.Rand.NormFloat64), Identity(tape, 4)
	for k := range v.Cols() {
		normal := Unit(v.Transpose().Row(k).Transpose())
		want = want.Sub(want.MatMul(normal).MatMul(normal.Transpose()).Scale(2))
	}
	if got, err := Reflections(v); err != nil || !mat.EqualApprox(dense(got), dense(want), 1e-12) {
		t.Errorf("the product is wrong, with error %v", err)
	}
}

func TestDegenerateMatricesAreErrors(t *testing.T) {
	tape := ad.NewTape(ad.Float64)
	for _, value := range []float64{0, math.NaN(), math.Inf(1)} {
		a := tape.Full(3, 3, value)
		if _, _, err := Inverse(a); err == nil {
			t.Errorf("a matrix of %v has an inverse", value)
		}
		if _, err := Orthonormal(a); err == nil {
			t.Errorf("a matrix of %v was made orthonormal", value)
		}
	}
}
