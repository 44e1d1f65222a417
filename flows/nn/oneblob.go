package nn

import "github.com/causalflow/causalflow/flows/ad"

// oneBlob is the number of bins in a one-blob encoding, or zero for none.
type oneBlob int

func (bins oneBlob) width() int { return max(int(bins), 1) }

// encode squashes each row of x into (0, 1) and replaces it by a row for each
// bin: a Gaussian bump, one bin wide, evaluated at that bin's centre.
func (bins oneBlob) encode(x *ad.Tensor) *ad.Tensor {
	if bins <= 0 || x.Rows() == 0 {
		return x
	}
	t, k := x.Tape(), int(bins)
	centres := t.Floats(k)
	for i := range centres {
		centres[i] = float64(i) + 0.5
	}
	position, centre := x.Sigmoid().Scale(float64(k)), t.New(k, 1, centres).Broadcast(k, x.Cols())
	distance := t.Empty(x.Rows()*k, x.Cols())
	for i := range x.Rows() {
		distance.Slice(i*k, (i+1)*k).Assign(position.Row(i).Sub(centre))
	}
	return distance.Square().Scale(-0.5).Exp()
}
