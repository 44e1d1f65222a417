package nn

import (
	"fmt"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/simd"
)

// A Shape is the size of an image. Its dimensions come channel by channel, and
// row by row within a channel. A series is an image of one row.
type Shape struct{ Channels, Height, Width int }

// Sites is the number of pixels.
func (s Shape) Sites() int { return s.Height * s.Width }

// Len is the number of dimensions.
func (s Shape) Len() int { return s.Channels * s.Sites() }

// ByChannel views a batch of images with a row for each channel, and a column
// for each site of each image. A matrix product is then a 1×1 convolution.
func ByChannel(x *ad.Tensor, channels int) *ad.Tensor { return x.Reshape(channels, x.Len()/channels) }

// A Stencil says what a convolution reads at each site of an image, a series or
// a graph: one value for each tap. The first tap is the site itself, and no
// other includes it. Layers may share a stencil.
type Stencil struct {
	sites, taps int
	links       []link
	ordered     bool // no site reads a later one
}

// A link adds a share of one site to a tap of another.
type link struct {
	tap, to, from int
	share         float64
}

// Window reads the pixels up to radius rows and columns away, and zeros beyond the edge.
func Window(shape Shape, radius int) *Stencil { return grid(shape, square(radius)) }

// MaskedWindow is the part of a Window that comes no later than its centre in
// reading order (van den Oord and others, 2016).
func MaskedWindow(shape Shape, radius int) *Stencil {
	offsets := square(radius)
	return grid(shape, offsets[:len(offsets)/2])
}

// Causal reads the present of a series, and its past at each of the lags, which must be positive.
func Causal(length int, lags ...int) (*Stencil, error) {
	var offsets []offset
	for _, lag := range lags {
		if lag < 1 {
			return nil, fmt.Errorf("a causal convolution has the lag %d, but lags must be positive", lag)
		}
		offsets = append(offsets, offset{right: -lag})
	}
	return grid(Shape{Height: 1, Width: length}, offsets), nil
}

// Graph reads each node of a graph, and the mean of its neighbours.
func Graph(neighbours [][]int) (*Stencil, error) {
	s := grid(Shape{Height: 1, Width: len(neighbours)}, nil)
	s.taps++
	for node, others := range neighbours {
		for _, other := range others {
			if other < 0 || other >= s.sites || other == node {
				return nil, fmt.Errorf("node %d has the neighbour %d, which must be another of the nodes 0 to %d", node, other, s.sites-1)
			}
			s.add(link{1, node, other, 1 / float64(len(others))})
		}
	}
	return s, nil
}

type offset struct{ down, right int }

// square lists the offsets around a centre, in reading order.
func square(radius int) (offsets []offset) {
	for down := -radius; down <= radius; down++ {
		for right := -radius; right <= radius; right++ {
			if down != 0 || right != 0 {
				offsets = append(offsets, offset{down, right})
			}
		}
	}
	return offsets
}

func grid(shape Shape, others []offset) *Stencil {
	s := &Stencil{sites: shape.Sites(), taps: 1 + len(others), ordered: true}
	for tap, o := range append([]offset{{}}, others...) {
		for site := range s.sites {
			if i, j := site/shape.Width+o.down, site%shape.Width+o.right; i >= 0 && i < shape.Height && j >= 0 && j < shape.Width {
				s.add(link{tap, site, i*shape.Width + j, 1})
			}
		}
	}
	return s
}

func (s *Stencil) add(l link) { s.links, s.ordered = append(s.links, l), s.ordered && l.from <= l.to }

// Sites is the number of pixels, times or nodes.
func (s *Stencil) Sites() int { return s.sites }

// Taps is the number of values that a site reads from each channel.
func (s *Stencil) Taps() int { return s.taps }

// Patches takes images as ByChannel gives them, and returns all channels of the
// first tap, then of the second, and so on. A matrix product is then a convolution.
func (s *Stencil) Patches(x *ad.Tensor) *ad.Tensor {
	return patchesOp.Apply(s.taps*x.Rows(), x.Cols(), ad.Args{Ref: s}, x)
}

var patchesOp = ad.Define(patches[float32]{}, patches[float64]{})

type patches[T ad.Float] struct{}

func (p patches[T]) Forward(n *ad.Node) {
	y := ad.Value[T](n.Out)
	clear(y)
	p.eachLink(n, y, ad.Value[T](n.In[0]), simd.Axpy[T])
}

func (p patches[T]) Backward(n *ad.Node) {
	p.eachLink(n, ad.Grad[T](n.Out), ad.Grad[T](n.In[0]), func(dy []T, share T, dx []T) { simd.Axpy(dx, share, dy) })
}

// eachLink visits the two ends of every link in every channel, for the whole batch at once.
func (patches[T]) eachLink(n *ad.Node, y, x []T, visit func(to []T, share T, from []T)) {
	s, channels := n.Ref.(*Stencil), n.In[0].Rows()
	batch := n.Out.Cols() / s.sites
	for c := range channels {
		for _, l := range s.links {
			visit(y[((l.tap*channels+c)*s.sites+l.to)*batch:][:batch], T(l.share), x[(c*s.sites+l.from)*batch:][:batch])
		}
	}
}
