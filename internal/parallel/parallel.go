// Package parallel spreads numbered tasks over the cores.
//
// Callers fix the tasks by the size of the problem and never by the number of
// threads, so that the thread count cannot change a result.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For runs task(0) … task(n-1) and returns the error of the lowest-numbered
// task that failed, which is the one that a serial loop would have met.
func For(ctx context.Context, n int, task func(i int) error) error {
	var (
		next    atomic.Int64
		stopped atomic.Bool
		group   sync.WaitGroup
	)
	errs := make([]error, n)
	work := func() {
		for !stopped.Load() {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = task(i)
			}
			if errs[i] != nil {
				stopped.Store(true)
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Tiles cuts rows into consecutive ranges of the given size and runs task on each.
func Tiles(ctx context.Context, rows, size int, task func(from, to int) error) error {
	return For(ctx, (rows+size-1)/size, func(i int) error {
		return task(i*size, min(rows, (i+1)*size))
	})
}
