package main

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
)

func equation(name, parents string, f mechanism.Func) scm.Node {
	return scm.Equation(name, strings.Fields(parents), f)
}

// Each of these turns standard normal noise into another kind.

func uniform(z float64) float64     { return distuv.UnitNormal.CDF(z) }
func exponential(z float64) float64 { return -math.Log(uniform(-z)) }
func twoModes(z float64) float64    { return 0.35*z + math.Tanh(6*(z-0.25)) }
func sigmoid(x float64) float64     { return 1 / (1 + math.Exp(-x)) }

var freshModels = []struct {
	name  string
	model *scm.Model
}{
	{"skewed", simulate.Must(
		equation("schooling", "", func(_ []float64, z float64) float64 { return 13 + 2.4*z }),
		equation("experience", "schooling", func(p []float64, z float64) float64 {
			return (24 - 0.6*p[0]) * math.Pow(exponential(z), 0.6)
		}),
		equation("income", "schooling experience", func(p []float64, z float64) float64 {
			return 9000 * math.Exp(0.09*p[0]+0.7*(1-math.Exp(-p[1]/9))+0.4*z)
		}),
		equation("rent", "income", func(p []float64, z float64) float64 { return 250 + 2.2*math.Sqrt(p[0]) + 160*exponential(z) }),
		equation("savings", "income rent", func(p []float64, z float64) float64 {
			return 0.3*p[0] - 9*p[1] + 0.04*p[0]*math.Sinh(z)
		}),
	)},
	{"bounded", simulate.Must(
		equation("weight", "", func(_ []float64, z float64) float64 { return 76 * math.Exp(0.18*z) }),
		equation("dose", "weight", func(p []float64, z float64) float64 { return 20 + 0.5*p[0] + 120*uniform(z) }),
		equation("occupancy", "weight dose", func(p []float64, z float64) float64 {
			return sigmoid(2.5*math.Log(p[1]/p[0]) - 0.6 + 0.5*z)
		}),
		equation("relief", "occupancy weight", func(p []float64, z float64) float64 {
			return 100 * sigmoid(7*p[0]*p[0]-3-0.01*(p[1]-76)+0.8*z)
		}),
		equation("sleep", "relief dose", func(p []float64, z float64) float64 {
			return 5 + 2*math.Sqrt(p[0]/100) - p[1]*p[1]/40000 + 1.5*uniform(z)
		}),
	)},
	{"bimodal", simulate.Must(
		equation("temperature", "", func(_ []float64, z float64) float64 { return 15 + 9*twoModes(z) }),
		equation("demand", "temperature", func(p []float64, z float64) float64 {
			return 900 + 18*math.Hypot(p[0]-17, 4) + 70*twoModes(z)
		}),
		equation("wind", "temperature", func(p []float64, z float64) float64 {
			return (9 - 0.1*p[0]) * math.Sqrt(exponential(z))
		}),
		equation("price", "demand wind", func(p []float64, z float64) float64 {
			return 45 + 14*math.Exp((p[0]-1050)/180) - 25*sigmoid((p[1]-8)/2) + 5*twoModes(z)
		}),
		equation("imports", "price demand", func(p []float64, z float64) float64 {
			return 120*math.Tanh((p[0]-50)/20) + 0.1*p[1] + p[1]/40*twoModes(z)
		}),
	)},
	{"multiplicative", simulate.Must(
		equation("advertising", "", func(_ []float64, z float64) float64 { return 4000 * math.Exp(0.7*z) }),
		equation("price", "advertising", func(p []float64, z float64) float64 {
			return 12 * math.Pow(p[0], 0.1) * (0.7 + 0.6*uniform(z))
		}),
		equation("visits", "advertising", func(p []float64, z float64) float64 {
			return (3000 + 20000*p[0]/(p[0]+5000)) * math.Exp(0.25*z)
		}),
		equation("sales", "visits price", func(p []float64, z float64) float64 {
			return 0.2 * p[0] * math.Exp(-p[1]/18) * math.Pow(exponential(z), 0.25)
		}),
		equation("profit", "sales price advertising", func(p []float64, z float64) float64 {
			return p[0]*(p[1]-11) - p[2] + 900*z
		}),
	)},
	// Here the noise's shape, and not just its size, depends on the parents.
	{"entangled", simulate.Must(
		equation("traffic", "", func(_ []float64, z float64) float64 { return 500 * math.Exp(0.4*z) }),
		equation("cpu", "traffic", func(p []float64, z float64) float64 { return 0.08*p[0] + 6*z + 10*sigmoid(3*z+p[0]/150-4) }),
		equation("latency", "cpu traffic", func(p []float64, z float64) float64 {
			return 40 + 0.02*p[1] + 4*z + 60*sigmoid(5*(z+(p[0]-65)/25))
		}),
		equation("basket", "latency", func(p []float64, z float64) float64 { return 60*math.Exp(-p[0]/200+0.2*z) + 5*exponential(z) }),
	)},
}
