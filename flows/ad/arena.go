package ad

import (
	"math/bits"
	"unsafe"
)

const cacheLine = 64

// A block is memory from an arena: cacheLine<<class bytes that start on a cache line.
type block struct {
	start unsafe.Pointer
	class int
}

// An arena recycles blocks. The last one returned is the next one handed out,
// because it is the likeliest to be in the cache still.
type arena struct {
	free [bits.UintSize][]unsafe.Pointer
}

func (a *arena) take(bytes int) block {
	class := bits.Len(uint(max(bytes-1, 0) / cacheLine))
	if last := len(a.free[class]) - 1; last >= 0 {
		start := a.free[class][last]
		a.free[class] = a.free[class][:last]
		return block{start, class}
	}
	// Go aligns an allocation of such a size to a cache line.
	return block{unsafe.Pointer(unsafe.SliceData(make([]float64, cacheLine<<class/8))), class}
}

// give takes back a block, if there is one, and empties the caller's reference to it.
func (a *arena) give(b *block) {
	if b.start != nil {
		a.free[b.class] = append(a.free[b.class], b.start)
		b.start = nil
	}
}
