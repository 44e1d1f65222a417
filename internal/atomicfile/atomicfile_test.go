package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func put(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func demand(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != want || len(entries) != files {
		t.Errorf("%s holds %q (%v) among %v, want %q among %d", path, got, err, entries, want, files)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWholeOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, put(path, "old"))

	failure := errors.New("failure")
	err := Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		demand(t, path, "old", 2)
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	demand(t, path, "old", 1)

	f, err := Create(path)
	must(t, err)
	DiscardAll()
	if f.Commit() == nil {
		t.Error("a discarded file was committed")
	}
	demand(t, path, "old", 1)

	must(t, put(path, "new"))
	demand(t, path, "new", 1)
}

func TestLinksModesAndDevices(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are Unix's")
	}
	folder := t.TempDir()
	link, target := filepath.Join(folder, "link"), filepath.Join(folder, "target")
	must(t, os.Symlink("target", link))
	must(t, put(link, "through a dangling link"))
	must(t, os.Chmod(target, 0o660))
	must(t, put(link, "again"))
	demand(t, target, "again", 2)
	if info, _ := os.Stat(target); info.Mode() != 0o660 {
		t.Errorf("the mode became %v", info.Mode())
	}

	must(t, put(os.DevNull, "nothing"))
	if info, _ := os.Stat(os.DevNull); info.Mode().IsRegular() {
		t.Error("the device was replaced")
	}
}

func TestRefusalsNameThePath(t *testing.T) {
	folder := t.TempDir()
	locked := filepath.Join(folder, "locked")
	must(t, os.WriteFile(locked, nil, 0o400))
	for path, want := range map[string]string{
		folder:                             "it is a folder",
		locked:                             "it is read-only",
		filepath.Join(folder, "no", "out"): "its folder does not exist",
	} {
		if err := put(path, ""); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
