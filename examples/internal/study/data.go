package study

import (
	"errors"
	"path/filepath"

	"github.com/causalflow/causalflow/scm/table"
)

// ReadEffects reads a file under data/effects in the folder given by [DataFlag].
func ReadEffects(dir, name string) (*table.Table, error) {
	if dir == "" {
		return nil, errors.New("this study needs public data; pass --data DIR, the folder that holds data/effects/" + name)
	}
	return table.ReadFile(filepath.Join(dir, "data", "effects", filepath.FromSlash(name)))
}
