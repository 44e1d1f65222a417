// Causalflow answers causal questions about a table: what causes what, what
// happens if something is changed, and what would have happened to each row.
//
// Run "causalflow demo" for a tour and "causalflow --help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/internal/atomicfile"
)

const (
	exitAnswered    = 0
	exitRefused     = 1
	exitBadUsage    = 2
	exitInterrupted = 130 // what shells expect after Ctrl-C
)

// interruptGrace is how long a command has to stop by itself after Ctrl-C. One
// that is blocked on a pipe never will.
const interruptGrace = 500 * time.Millisecond

func main() {
	// A closed pipe must be an error, not a kill that strands temporary files.
	signal.Ignore(syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)

	a := &app{stdout: os.Stdout, stderr: os.Stderr}
	status := make(chan int, 2)
	context.AfterFunc(ctx, func() {
		time.Sleep(interruptGrace)
		status <- exitInterrupted
	})
	go func() { status <- a.run(ctx, newRootCommand(a), os.Args[1:]) }()

	code := <-status
	atomicfile.DiscardAll()
	stop()
	if code == exitInterrupted {
		fmt.Fprintln(a.stderr, "causalflow: interrupted")
	}
	os.Exit(code)
}

// run executes a command line, reports any error, and returns the exit status.
func (a *app) run(ctx context.Context, root *cobra.Command, args []string) int {
	started := false
	onStart(root, func(cmd *cobra.Command, args []string) error {
		started = true
		return a.checkOutputs(cmd, args)
	})
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	cmd, err := root.ExecuteContextC(ctx)
	a.clearProgress()
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		return exitAnswered
	case ctx.Err() != nil:
		return exitInterrupted
	}
	fmt.Fprintln(a.stderr, "causalflow:", printableLines(err.Error()))
	if _, isUsage := errors.AsType[usageError](err); started && !isUsage {
		return exitRefused
	}
	fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitBadUsage
}

// onStart calls first when any command begins its work. Cobra's own errors,
// which are all about usage, come before that.
func onStart(cmd *cobra.Command, first func(*cobra.Command, []string) error) {
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := first(cmd, args); err != nil {
				return err
			}
			return work(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, first)
	}
}
