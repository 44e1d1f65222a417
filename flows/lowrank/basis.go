package lowrank

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/rearrange"
)

// A Basis is the matrix Q of one Sylvester layer.
type Basis struct {
	rank   int
	params []*ad.Param
	matrix func(t *ad.Tape) (*ad.Tensor, error)
}

func learned(rank int, free *ad.Param, orthonormal func(*ad.Tensor) (*ad.Tensor, error)) Basis {
	return Basis{rank, []*ad.Param{free}, func(t *ad.Tape) (*ad.Tensor, error) { return orthonormal(t.Param(free)) }}
}

// Orthogonal makes the columns of a free matrix orthonormal by iteration. It is
// the only basis whose rank may be less than dim; it is never more.
func Orthogonal(dim, rank int, rng *rand.Rand) Basis {
	rank = min(rank, dim)
	return learned(rank, ad.NewParam(dim, rank, rng.NormFloat64), matrix.Orthonormal)
}

// Householder is the product of some reflections.
func Householder(dim, reflections int, rng *rand.Rand) Basis {
	return learned(dim, ad.NewParam(dim, reflections, rng.NormFloat64), matrix.Reflections)
}

// Triangular is the identity for the even layers of a chain, and reverses the order for the odd ones.
func Triangular(dim, layer int) Basis {
	reversal := rearrange.Reversal(dim)
	return Basis{rank: dim, matrix: func(t *ad.Tape) (q *ad.Tensor, err error) {
		q = matrix.Identity(t, dim)
		if layer%2 == 1 {
			q, _, err = reversal.Forward(q, nil)
		}
		return q, err
	}}
}

// Cayley is (I+A)(I-A)⁻¹ for a skew-symmetric A (Goliński and others, 2019).
func Cayley(dim int, rng *rand.Rand) Basis {
	return skew(dim, rng, func(a *ad.Tensor) (*ad.Tensor, error) {
		identity := matrix.Identity(a.Tape(), dim)
		inverse, _, err := matrix.Inverse(identity.Sub(a))
		if err != nil {
			return nil, err
		}
		return inverse.Scale(2).Sub(identity), nil
	})
}

// Exponential is exp(A) for a skew-symmetric A, which reaches every rotation (Goliński and others, 2019).
func Exponential(dim int, rng *rand.Rand) Basis {
	return skew(dim, rng, func(a *ad.Tensor) (*ad.Tensor, error) { return matrix.Exp(a), nil })
}

func skew(dim int, rng *rand.Rand, rotation func(a *ad.Tensor) (*ad.Tensor, error)) Basis {
	free := ad.NewParam(dim, dim, func() float64 { return rng.NormFloat64() / math.Sqrt(float64(dim)) })
	return learned(dim, free.Mask(matrix.Above), func(b *ad.Tensor) (*ad.Tensor, error) { return rotation(b.Sub(b.Transpose())) })
}
