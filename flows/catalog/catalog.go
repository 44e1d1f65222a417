// Package catalog builds flows by name, and saves and loads them.
//
// A saved [Model] is a JSON object: "spec" is its [Spec] with every default
// filled in, and "params" lists the numbers of [flows.Flow.Params] in order,
// each matrix row by row.
package catalog

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/suggest"
)

// A Kind describes an entry of the catalogue.
type Kind struct {
	Name, Family, Summary string

	// Defaults holds the sizes that a Spec gets if it gives none. The kind
	// ignores those that are zero here.
	Defaults Spec
}

// A recipe builds a kind. Saved models depend on the order and the shapes of
// the parameters that build makes, so those must never change.
type recipe struct {
	Kind

	// build is given a checked spec with its defaults filled in.
	build func(s Spec, rng *rand.Rand) (*flows.Flow, error)

	// weights, if set, replaces Spec.weights for a kind that it misjudges by more than roughness.
	weights func(s Spec) float64
}

// Kinds lists the catalogue.
func Kinds() []Kind {
	kinds := make([]Kind, len(recipes))
	for i, r := range recipes {
		kinds[i] = r.Kind
	}
	return kinds
}

func find(name string) (recipe, error) {
	var names []string
	for _, r := range recipes {
		if r.Name == name {
			if r.weights == nil {
				r.weights = Spec.weights
			}
			return r, nil
		}
		names = append(names, r.Name)
	}
	return recipe{}, fmt.Errorf("there is no flow of kind %q; %s", name, suggest.Remedy(name, names))
}

// A Model is a flow together with the spec that rebuilds it. It can be saved
// with package encoding/json, alone or within a larger value.
type Model struct {
	*flows.Flow
	Spec Spec
}

// New builds an untrained flow.
func New(spec Spec) (*Model, error) { return build(spec, mostWeights) }

// build refuses, before it allocates, a flow that would have far more weights than the budget.
func build(spec Spec, budget float64) (*Model, error) {
	r, err := find(spec.Kind)
	if err == nil && len(spec.Shape) > 0 {
		r, spec, err = forImages(r, spec)
	}
	if err != nil {
		return nil, err
	}
	spec = spec.withDefaults(r.Defaults)
	if err := spec.check(); err != nil {
		return nil, err
	}
	if weights := r.weights(spec); weights > budget {
		return nil, fmt.Errorf("a flow of this size has about %.2g weights, and the limit is %.2g; use fewer layers or narrower ones", weights, budget)
	}
	flow, err := r.build(spec, rand.New(rand.NewPCG(spec.Seed, 1)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Kind, err)
	}
	if err := setBase(flow, spec); err != nil {
		return nil, err
	}
	return &Model{flow, spec}, nil
}

type saved struct {
	Spec   Spec      `json:"spec"`
	Params []float64 `json:"params"`
}

// MarshalJSON writes the spec and the parameters. It fails if one of those is not finite.
func (m Model) MarshalJSON() ([]byte, error) {
	return json.Marshal(saved{m.Spec, ad.Flatten(m.Params())})
}

// UnmarshalJSON rebuilds a saved model. It allocates no more than the length of the text justifies.
func (m *Model) UnmarshalJSON(text []byte) error {
	var s saved
	if err := json.Unmarshal(text, &s); err != nil {
		return fmt.Errorf("the saved flow is damaged: %w", err)
	}
	model, err := build(s.Spec, min(mostWeights, roughness*float64(len(s.Params))+freeWeights))
	if err != nil {
		return fmt.Errorf("the saved flow is damaged or from a newer release: %w", err)
	}
	params := model.Params()
	if count := ad.Count(params); count != len(s.Params) {
		return fmt.Errorf("the saved flow is damaged: it has %d parameters, and its spec needs %d", len(s.Params), count)
	}
	ad.Restore(params, s.Params)
	*m = *model
	return nil
}
