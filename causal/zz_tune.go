package causal

import (
	"os"
	"strconv"
)

func tuneEnv(name string, def float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return v
	}
	return def
}
