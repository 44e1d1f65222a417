package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/causalflow/causalflow/internal/normal"
)

// Indices say how well a model fits, as lavaan defines them.
type Indices struct {
	Parameters int `json:"npar"`
	// ChiSquare tests the model against one that leaves all moments free. P is NaN if DF is zero.
	ChiSquare float64 `json:"chisq"`
	DF        int     `json:"df"`
	P         float64 `json:"pvalue"`
	// The baseline model has no covariances but those among exogenous variables.
	BaselineChiSquare float64 `json:"baseline_chisq"`
	BaselineDF        int     `json:"baseline_df"`

	CFI   float64 `json:"cfi"`
	TLI   float64 `json:"tli"`
	RMSEA float64 `json:"rmsea"`
	// RMSEALow and RMSEAHigh are the limits of its 90% interval.
	RMSEALow  float64 `json:"rmsea_ci_lower"`
	RMSEAHigh float64 `json:"rmsea_ci_upper"`
	SRMR      float64 `json:"srmr"`

	// The log-likelihoods are conditional on the exogenous variables.
	LogLikelihood float64 `json:"logl"`
	Unrestricted  float64 `json:"unrestricted_logl"`
	AIC           float64 `json:"aic"`
	BIC           float64 `json:"bic"`
}

func (top maximum) indices(ctx context.Context) (Indices, error) {
	saturated, err := top.score(ctx, top.saturated)
	if err != nil {
		return Indices{}, err
	}
	given := top.only(top.exogenous)
	exogenous, err := given.score(ctx, given.saturated)
	if err != nil {
		return Indices{}, err
	}
	pairs := func(n int) int { return n * (n - 1) / 2 }
	f := Indices{
		Parameters:    top.dimension(),
		DF:            top.statistics() - top.dimension(),
		BaselineDF:    pairs(top.observed) - pairs(len(top.exogenous)),
		LogLikelihood: top.logLikelihood - exogenous.logLikelihood,
		Unrestricted:  saturated.logLikelihood - exogenous.logLikelihood,
		SRMR:          top.srmr(),
	}
	f.ChiSquare = max(0, 2*(f.Unrestricted-f.LogLikelihood))
	f.BaselineChiSquare = max(0, 2*(f.Unrestricted-top.baseline()))
	f.derive(top.rows)
	return f, nil
}

// baseline is the log-likelihood of the endogenous variables if all were independent.
func (p problem) baseline() float64 {
	total := 0.0
	for v, count := range p.counts {
		if !p.roles[p.names[v]].exogenous() {
			total -= count * (normal.LogRoot2Pi + (math.Log(p.separate.cov.at(v, v))+1)/2)
		}
	}
	return total
}

func (x *point) srmr() float64 {
	sum, count := 0.0, 0.0
	add := func(residual, variance float64) { sum, count = sum+residual*residual/variance, count+1 }
	s := x.saturated
	for a := range x.observed {
		for b := range a + 1 {
			add(s.cov.at(a, b)-x.implied.cov.at(a, b), s.cov.at(a, a)*s.cov.at(b, b))
		}
		if x.hasMeans {
			add(s.mean[a]-x.implied.mean[a], s.cov.at(a, a))
		}
	}
	return math.Sqrt(sum / count)
}

// derive fills in the indices that follow from the two chi-squares.
func (f *Indices) derive(rows float64) {
	f.AIC = 2*float64(f.Parameters) - 2*f.LogLikelihood
	f.BIC = math.Log(rows)*float64(f.Parameters) - 2*f.LogLikelihood
	f.P, f.CFI, f.TLI = math.NaN(), 1, 1
	if f.DF == 0 {
		return
	}
	df, baselineDF := float64(f.DF), float64(f.BaselineDF)
	f.P = mathext.GammaIncRegComp(df/2, f.ChiSquare/2)
	excess := max(0, f.ChiSquare-df)
	if excess > 0 {
		f.CFI = 1 - excess/max(excess, f.BaselineChiSquare-baselineDF)
	}
	f.TLI = 1 - (f.ChiSquare/df-1)/(f.BaselineChiSquare/baselineDF-1)
	rmsea := func(noncentrality float64) float64 { return math.Sqrt(noncentrality / (df * rows)) }
	f.RMSEA = rmsea(excess)
	f.RMSEALow, f.RMSEAHigh = rmsea(noncentrality(f.ChiSquare, df, 0.95)), rmsea(noncentrality(f.ChiSquare, df, 0.05))
}

// noncentrality returns that of the chi-square distribution which has the given
// probability below x, or zero if even the central one has less.
func noncentrality(x, df, probability float64) float64 {
	if mathext.GammaIncReg(df/2, x/2) <= probability {
		return 0
	}
	// Past this, the distribution is normal to within the digits that matter.
	const huge = 1e8
	if x > huge {
		return x - df - normal.Quantile(probability)*2*math.Sqrt(x)
	}
	low, high := 0.0, x+10*math.Sqrt(x)+10
	for range 45 {
		if middle := (low + high) / 2; noncentralCDF(x, df, middle) > probability {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// noncentralCDF sums central distributions over the Poisson weights that are not negligible.
func noncentralCDF(x, df, noncentrality float64) float64 {
	mean, half := noncentrality/2, x/2
	reach := 8*math.Sqrt(mean) + 20
	first := math.Floor(max(0, mean-reach))
	poisson := func(k, mean float64) float64 {
		logFactorial, _ := math.Lgamma(k + 1)
		return math.Exp(k*math.Log(mean) - mean - logFactorial)
	}
	weight, central, drop := poisson(first, mean), mathext.GammaIncReg(df/2+first, half), poisson(df/2+first, half)
	total := 0.0
	for k := first; k < mean+reach; k++ {
		total += weight * central
		weight, central, drop = weight*mean/(k+1), central-drop, drop*half/(df/2+k+1)
	}
	return total
}
