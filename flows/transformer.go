package flows

import "github.com/causalflow/causalflow/flows/ad"

// A Transformer is a family of increasing maps of one number. Element-wise,
// coupling and autoregressive layers differ only in where its parameters come from.
//
// The input is one row, and theta holds a column of Size parameters for each
// of its elements. Any finite parameters are valid, and zeros give a map near the identity.
type Transformer interface {
	// Size is the number of parameters.
	Size() int

	// Forward returns the map's value and the logarithm of its slope.
	Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error)

	// Inverse does the same for the inverse map.
	Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error)
}

// Transform applies one direction of a Transformer to every row of x. For d
// rows, row p·d+j of theta is parameter p of row j.
func Transform(direction Direction, x, theta *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	y, logSlope, err := direction(x.Reshape(1, x.Len()), theta.Reshape(theta.Rows()/x.Rows(), x.Len()))
	if err != nil {
		return nil, nil, err
	}
	return y.Reshape(x.Rows(), x.Cols()), logSlope.Reshape(x.Rows(), x.Cols()).SumRows(), nil
}

// A Stack is a Transformer that applies several in order, each with parameters of its own.
type Stack []Transformer

// Size is the sum of the members' sizes.
func (s Stack) Size() int {
	size := 0
	for _, member := range s {
		size += member.Size()
	}
	return size
}

// Forward runs the members from first to last.
func (s Stack) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return compose(len(s), x, func(i int, x *ad.Tensor) (*ad.Tensor, *ad.Tensor, error) {
		return s[i].Forward(x, s.share(i, theta))
	})
}

// Inverse undoes the members from last to first.
func (s Stack) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	return compose(len(s), y, func(done int, y *ad.Tensor) (*ad.Tensor, *ad.Tensor, error) {
		i := len(s) - 1 - done
		return s[i].Inverse(y, s.share(i, theta))
	})
}

func (s Stack) share(i int, theta *ad.Tensor) *ad.Tensor {
	return theta.Slice(s[:i].Size(), s[:i+1].Size())
}
