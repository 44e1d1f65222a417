package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/internal/suggest"
)

// A Spec describes a flow. Only Kind and Dim are needed.
type Spec struct {
	// Kind is one of the names that Kinds lists.
	Kind string `json:"kind"`

	// Dim counts the variables modelled, and Context those that they are conditional on.
	Dim     int `json:"dim"`
	Context int `json:"context,omitempty"`

	// Shape, if set, says that the variables are the pixels of an image: its
	// channels, height and width, in the order of nn.Shape. Dim may then be left out.
	// The kinds glow, realnvp, maf and sylvester-general take one, and become convolutional.
	Shape []int `json:"shape,omitempty"`

	// Layers is the length of the chain.
	Layers int `json:"layers,omitempty"`

	// Hidden lists the widths of each network's hidden layers.
	Hidden []int `json:"hidden,omitempty"`

	// Bins is the number of a spline's bins, or of a mixture's components.
	Bins int `json:"bins,omitempty"`

	// WeightNorm turns on weight normalisation in the conditioners.
	WeightNorm bool `json:"weight_norm,omitempty"`

	// Base names the noise: "normal" (the default), "laplace", "logistic", "student-t" or "uniform".
	Base string `json:"base,omitempty"`

	// Seed fixes the first weights.
	Seed uint64 `json:"seed,omitempty"`
}

// The limits on a spec.
const (
	mostVariables = 4096
	mostLayers    = 128
	mostDepth     = 16
	mostWidth     = 4096
	mostBins      = 256
	mostWeights   = 1e8

	// An estimate of the weights may be this many times the true count, plus freeWeights.
	roughness   = 32
	freeWeights = 1e5
)

func (s Spec) withDefaults(d Spec) Spec {
	size := func(given, usual int) int {
		if usual == 0 {
			return 0
		}
		return cmp.Or(given, usual)
	}
	s.Layers, s.Bins, s.Base = size(s.Layers, d.Layers), size(s.Bins, d.Bins), cmp.Or(s.Base, "normal")
	if len(s.Hidden) == 0 || len(d.Hidden) == 0 {
		s.Hidden = d.Hidden
	}
	s.Hidden = slices.Clone(s.Hidden)
	return s
}

func (s Spec) check() error {
	err := cmp.Or(
		within("the number of variables", s.Dim, 1, mostVariables),
		within("the number of context variables", s.Context, 0, mostVariables),
		within("the number of layers", cmp.Or(s.Layers, 1), 1, mostLayers),
		within("the number of bins", cmp.Or(s.Bins, 2), 2, mostBins),
		within("the number of hidden layers", len(s.Hidden), 0, mostDepth),
	)
	for _, width := range s.Hidden {
		err = cmp.Or(err, within("the width of a hidden layer", width, 1, mostWidth))
	}
	return err
}

func within(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d, but must be from %d to %d", what, value, least, most)
	}
	return nil
}

// weights estimates the size of a chain of perceptrons.
func (s Spec) weights() float64 { return s.perceptrons(s.Dim+s.Context, 1) }

// perceptrons counts the weights of a network for each layer, given its inputs and the least width of a hidden layer.
func (s Spec) perceptrons(inputs, least int) float64 {
	var count float64
	for _, width := range s.Hidden {
		count += float64(inputs+1) * float64(max(width, least))
		inputs = max(width, least)
	}
	count += float64(inputs+1) * float64(s.Dim*(2+3*s.Bins))
	return count * float64(max(s.Layers, 1))
}

func (s Spec) network() nn.Options { return nn.Options{Hidden: s.Hidden, WeightNorm: s.WeightNorm} }

// chain returns the spec's number of layers.
func (s Spec) chain(layer func(i int) flows.Bijector) flows.Chain {
	chain := make(flows.Chain, s.Layers)
	for i := range chain {
		chain[i] = layer(i)
	}
	return chain
}

var bases = map[string]flows.Base{
	"normal": flows.Normal{}, "laplace": flows.Laplace{}, "logistic": flows.Logistic{},
	"student-t": flows.StudentT{}, "uniform": flows.Uniform{},
}

func setBase(flow *flows.Flow, s Spec) error {
	if flow.Base = bases[s.Base]; flow.Base == nil {
		return fmt.Errorf("there is no base distribution %q; %s", s.Base, suggest.Remedy(s.Base, slices.Sorted(maps.Keys(bases))))
	}
	if flow.Base == (flows.Uniform{}) {
		flow.Layers = flows.Chain{flow.Layers, elementwise.New(s.Dim+flow.Padding, elementwise.Sigmoid{})}
	}
	return nil
}

// flow ends a recipe that cannot fail.
func (s Spec) flow(layers flows.Bijector) (*flows.Flow, error) {
	return s.tuned(flows.Tuning{}, layers)
}

// tuned is flow for a kind that trains best with settings of its own.
func (s Spec) tuned(tuning flows.Tuning, layers flows.Bijector) (*flows.Flow, error) {
	flow := flows.New(s.Dim, s.Context, layers)
	flow.Tuning = tuning
	return flow, nil
}
