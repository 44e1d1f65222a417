package mechanism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/internal/smooth"
)

// A neural equation passes its noise through a flow, conditioned on the parents
// by a network, and then through a smooth equation. That one keeps the variable
// in its domain, and does the extrapolating, which a network does badly.
type neural struct {
	Base *smooth.Model `json:"base"`
	// Features read the parents, and after them the base's location.
	Features []feature      `json:"features"`
	Flow     *catalog.Model `json:"flow"`
	// Spread holds how far the flow's parameters moved when rows were resampled.
	Spread [][]float32 `json:"spread"`
}

func (*neural) Noises() int   { return 1 }
func (m *neural) save() saved { return saved{Neural: m} }

func (m *neural) String() string {
	return "neural " + m.Flow.Spec.Kind + " (base: " + m.Base.String() + ")"
}

func (m *neural) validate(parents []Variable) error {
	if m.Flow == nil || m.Flow.Dim() != 1 || m.Flow.Padding > 0 || m.Flow.Context() != len(m.Features) || m.Flow.Spec.Base != "normal" {
		return errors.New("its flow must map one normal noise, given each feature")
	}
	count := ad.Count(m.Flow.Params())
	if slices.ContainsFunc(m.Spread, func(s []float32) bool { return len(s) != count }) {
		return errors.New("its spread does not match its flow")
	}
	for _, f := range m.Features {
		if err := f.validate(len(parents) + 1); err != nil {
			return err
		}
	}
	return m.Base.Validate(levelCounts(parents))
}

// flowWith returns a copy of a flow with other parameters.
func flowWith(flow *catalog.Model, params []float64) *catalog.Model {
	fresh, err := catalog.New(flow.Spec)
	if err != nil {
		panic(err) // the same spec has built a flow before
	}
	ad.Restore(fresh.Params(), params)
	return fresh
}

func (m *neural) Redraw(rng *rand.Rand) Mechanism {
	params := ad.Flatten(m.Flow.Params())
	for _, spread := range m.Spread {
		shift := rng.NormFloat64() / math.Sqrt(float64(len(m.Spread)))
		for k, step := range spread {
			params[k] += shift * float64(step)
		}
	}
	return &neural{m.Base.Redraw(rng), m.Features, flowWith(m.Flow, params), m.Spread}
}

func (m *neural) Given(parents [][]float64, rows int) Conditional { return m.given(parents, rows) }

func (m *neural) given(parents [][]float64, rows int) neuralRows {
	c := neuralRows{base: m.Base.Given(parents, rows), flow: m.Flow}
	columns := append(slices.Clip(parents), c.base.Location)
	for _, f := range m.Features {
		c.features = append(c.features, f.of(columns))
	}
	return c
}

type neuralRows struct {
	base     smooth.Batch
	flow     *catalog.Model
	features [][]float64
}

// farthest bounds a flow's input, so that one absurd row cannot fail its whole batch.
const farthest = 1e6

// toNoise replaces the base's noise z by the flow's, and returns the log-slopes.
// A flow that fails leaves NaN, which callers report as a row with no answer.
func (c neuralRows) toNoise(z []float64) (logSlope []float64) {
	simd.Clamp(z, z, -farthest, farthest)
	noise, logSlope, err := c.flow.ToNoise(context.Background(), [][]float64{z}, c.features)
	if err != nil {
		simd.Fill(z, math.NaN())
		return z
	}
	copy(z, noise[0])
	return logSlope
}

func (c neuralRows) Generate(x []float64, noise [][]float64) {
	simd.Clamp(x, noise[0], -farthest, farthest)
	z, err := c.flow.FromNoise(context.Background(), [][]float64{x}, c.features)
	if err != nil {
		simd.Fill(x, math.NaN())
		return
	}
	c.base.FromNormal(x, z[0])
}

func (c neuralRows) Abduct(noise [][]float64, x []float64) {
	c.base.ToNormal(noise[0], x)
	c.toNoise(noise[0])
}

func (c neuralRows) LogDensity(out, x []float64) {
	z := make([]float64, len(x))
	c.base.ToNormal(z, x)
	c.base.LogDensity(out, x)
	for i, v := range z {
		out[i] -= normal.LogPDF(v)
	}
	floats.Add(out, c.toNoise(z))
	for i, v := range z {
		out[i] += normal.LogPDF(v)
	}
}

// Mean integrates over the noise by the midpoint rule.
func (c neuralRows) Mean(out []float64) {
	const step, reach = 0.25, 4.5
	clear(out)
	values, total := make([]float64, len(out)), 0.0
	for z := -reach; z <= reach; z += step {
		simd.Fill(values, z)
		c.Generate(values, [][]float64{values})
		weight := math.Exp(-z * z / 2)
		simd.Axpy(out, weight, values)
		total += weight
	}
	floats.Scale(1/total, out)
}
