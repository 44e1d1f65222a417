//go:build unix

package study

import (
	"syscall"
	"time"
)

// CPUTime is the processor time that the program has used, on all threads.
// Unlike the clock, it hardly depends on what else the machine is doing.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
