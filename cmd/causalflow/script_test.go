package main

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"causalflow": main})
}

// TestScripts runs the scripts in testdata/script. Beside the usual commands,
// they have
//
//	[data]                  true when $CAUSALFLOW_DATA names the reference data
//	status N ARGS...        run causalflow and demand this exit status
func TestScripts(t *testing.T) {
	data := os.Getenv("CAUSALFLOW_DATA")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CAUSALFLOW_DATA", data)
			// The race detector otherwise sleeps a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			// Graphviz otherwise compiles itself afresh in each script's own folder.
			env.Setenv("TMPDIR", os.TempDir())
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": demandStatus},
	})
}

func demandStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: status N ARGS...")
	}
	got := 0
	if err := ts.Exec("causalflow", args[1:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
