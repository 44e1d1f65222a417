//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// An interrupt must end a command even while it waits for input that never comes.
func TestInterruptLeavesNothingBehind(t *testing.T) {
	folder := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "causalflow", "counterfactual", "-", "--graph", "x -> y", "--do", "x=1", "-o", filepath.Join(folder, "out.csv"))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so the command is reading by the time this returns.
	if _, err := io.WriteString(in, "x,y\n"+strings.Repeat("1,2\n", 1<<19)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	left, _ := os.ReadDir(folder)
	if status := cmd.ProcessState.ExitCode(); status != exitInterrupted || len(left) > 0 || stderr.String() != "causalflow: interrupted\n" {
		t.Errorf("status %d, %q, and left %v", status, stderr.String(), left)
	}
}
