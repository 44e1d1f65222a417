package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// A bench is a scratch folder with the command built in it.
type bench struct{ folder, peers, checkout string }

func newBench(ctx context.Context, peers string) (b *bench, err error) {
	b = new(bench)
	if peers != "" {
		if b.peers, err = filepath.Abs(peers); err != nil {
			return nil, err
		}
	}
	if err := installPeers(ctx, b.peers); err != nil {
		return nil, err
	}
	checkout, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, fmt.Errorf("run this from a clone of causalflow: %w", err)
	}
	b.checkout = strings.TrimSpace(string(checkout))
	if b.folder, err = os.MkdirTemp("", "causalflow-speed"); err != nil {
		return nil, err
	}
	return b, exec.CommandContext(ctx, "go", "build", "-o", b.folder, filepath.Join(b.checkout, "cmd", "causalflow")).Run()
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

// peer is the path of a program among the peers, or empty without them.
func (b *bench) peer(program string) string {
	if b.peers == "" {
		return ""
	}
	return filepath.Join(b.peers, "bin", program)
}

// A cost is that of a whole process. Memory is zero except on Linux.
type cost struct{ seconds, mebibytes float64 }

// best runs a command line up to five times, while that is quick, and keeps the fastest.
func (b *bench) best(ctx context.Context, line string, env ...string) (cost, error) {
	best := cost{seconds: math.Inf(1)}
	for runs, spent := 0, 0.0; runs < 5 && spent < 1.5; runs++ {
		c, err := b.run(ctx, line, env)
		if err != nil {
			return cost{}, err
		}
		spent, best = spent+c.seconds, cost{min(best.seconds, c.seconds), max(best.mebibytes, c.mebibytes)}
	}
	return best, nil
}

func (b *bench) run(ctx context.Context, line string, env []string) (cost, error) {
	args, err := shellquote.Split(line)
	if err != nil {
		return cost{}, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, b.path("causalflow"), args...)
	command.Dir, command.Env, command.Stderr = b.folder, append(os.Environ(), env...), &stderr
	start := time.Now()
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	done, peak := make(chan error), 0.0
	go func() { done <- command.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				return cost{}, fmt.Errorf("causalflow %s: %w: %s", line, err, &stderr)
			}
			return cost{time.Since(start).Seconds(), peak}, nil
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, peakMemory(command.Process.Pid))
		}
	}
}

// peakMemory asks the kernel, since a child's resource usage would count its parent's peak too.
func peakMemory(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes / 1024
}

// fastest times a call in this process, as the peers are timed.
func fastest(call func() error) (seconds float64, err error) {
	seconds = math.Inf(1)
	for runs, spent := 0, 0.0; err == nil && runs < 200 && spent < 1; runs++ {
		start := time.Now()
		err = call()
		took := time.Since(start).Seconds()
		spent, seconds = spent+took, min(seconds, took)
	}
	return seconds, err
}
