//go:build !amd64

package simd

func supported() []instructionSet { return []instructionSet{{"go", nil}} }
