package discovery

import (
	"os"
	"strconv"
	"strings"
	"sync/atomic"
)

var Fits, FitParents atomic.Int64

func count(p int) { Fits.Add(1); FitParents.Add(int64(p)) }

var tuned = func() map[string]float64 {
	m := map[string]float64{}
	for _, f := range strings.Fields(os.Getenv("DTUNE")) {
		k, v, _ := strings.Cut(f, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func tune(name string, def float64) float64 {
	if v, ok := tuned[name]; ok {
		return v
	}
	return def
}

var Trace func([]float64)

func trace(w weighing) {
	if Trace != nil {
		Trace([]float64{w.ratio, w.standardError, w.trusted, w.support, w.misfit.Z, w.rivalMisfit.Z, w.misfit.Strength, w.rivalMisfit.Strength, float64(w.rows)})
	}
}
