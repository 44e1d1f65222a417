package parallel

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestTilesVisitEveryRowOnce(t *testing.T) {
	visits := make([]int, 1001)
	err := Tiles(t.Context(), len(visits), 64, func(from, to int) error {
		for i := from; i < to; i++ {
			visits[i]++
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, n := range visits {
		if n != 1 {
			t.Fatalf("row %d was visited %d times", i, n)
		}
	}
}

func TestForReturnsTheFirstError(t *testing.T) {
	err := For(t.Context(), 100, func(i int) error {
		if i >= 40 {
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "task 40" {
		t.Fatalf("got %v, want task 40", err)
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := For(ctx, 10, func(int) error { return errors.New("ran") })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}
}
