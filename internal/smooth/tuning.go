package smooth

import (
	"os"
	"strconv"
	"strings"
)

var tuned = func() map[string]float64 {
	m := map[string]float64{}
	for _, f := range strings.Fields(os.Getenv("TUNE")) {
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

func debugRound(r *runner) {
	if tuned["debug"] == 0 {
		return
	}
	s := ""
	for _, p := range []*Regression{r.location, r.scale} {
		for _, t := range p.blocks[1:] {
			s += " "
			if t.Inner {
				s += "i"
			}
			for _, f := range t.Factors {
				if f.Shapes != nil {
					s += "x" + strconv.Itoa(f.Input) + ":" + strconv.Itoa(f.Shapes[0]) + "/" + strconv.Itoa(len(f.Shapes))
				}
			}
		}
		s += " |"
	}
	println("   ", r.round, strconv.FormatFloat(r.standing, 'f', 1, 64), r.link.String(), r.warped, r.index, s)
}
