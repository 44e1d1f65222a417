//go:build !unix

package study

import "time"

var started = time.Now()

// CPUTime is the time on the clock since the program started, on systems that are not Unix.
func CPUTime() time.Duration { return time.Since(started) }
