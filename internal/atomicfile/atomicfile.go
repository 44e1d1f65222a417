// Package atomicfile writes files whole or not at all.
//
// Bytes go to a temporary file beside the destination, which takes the
// destination's place only on Commit. Devices and pipes cannot be replaced, so
// they are written directly.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const longestLinkChain = 40

// unfinished holds the files that are neither committed nor closed.
var unfinished sync.Map

// A File is an output that is not yet in place.
type File struct {
	path   string // as the user gave it, for messages
	target string // what Commit replaces; empty when writing directly
	file   *os.File
}

// Write replaces path with what fill writes, or leaves it as it was.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// Create starts a file that will replace path, keeping its permissions and any
// symbolic link that leads to it. The path "-" is standard output.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.describe(err)
	}
	return f, nil
}

// Check reports, ahead of long work, why Create would fail. It leaves a pipe
// unopened, since its reader would take the closing for the end.
func Check(path string) error {
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() && !old.IsDir() {
		return nil
	}
	f, err := Create(path)
	if err == nil {
		f.Close()
	}
	return err
}

func (f *File) open() (err error) {
	if f.path == "-" || f.path == "/dev/stdout" {
		f.file = os.Stdout
		return nil
	}
	old, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.openTemporary(0o666)
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a folder; name a file")
	case !old.Mode().IsRegular() || f.path == "/dev/stderr" || strings.HasPrefix(f.path, "/dev/fd/"):
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	case old.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	}
	if err := f.openTemporary(old.Mode().Perm()); err != nil {
		return err
	}
	// This undoes the umask. A file system without permissions refuses, harmlessly.
	_ = f.file.Chmod(old.Mode().Perm())
	return nil
}

func (f *File) openTemporary(mode fs.FileMode) (err error) {
	if f.target, err = followLinks(f.path); err != nil {
		return err
	}
	name := filepath.Join(filepath.Dir(f.target), ".causalflow-"+rand.Text()+".tmp")
	if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return err
	}
	unfinished.Store(f, nil)
	return nil
}

// followLinks is filepath.EvalSymlinks for a file that may not exist yet.
func followLinks(path string) (string, error) {
	for range longestLinkChain {
		folder, name := filepath.Split(path)
		if name == "" {
			return "", errors.New("name a file")
		}
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", errors.New("its folder does not exist or cannot be opened")
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // Not a link, so the chain ends here.
		}
		path = link
		if !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many symbolic links")
}

// Write adds bytes to the file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.describe(err)
}

// Commit puts the file in place. Windows cannot replace a file that is open,
// so close an input of the same name first.
func (f *File) Commit() error {
	defer f.Close()
	if f.target == "" {
		return nil
	}
	if err := f.file.Sync(); err != nil {
		return f.describe(err)
	}
	if err := f.file.Close(); err != nil {
		return f.describe(err)
	}
	return f.describe(os.Rename(f.file.Name(), f.target))
}

// Close discards the file unless it was committed.
func (f *File) Close() {
	if f.file != os.Stdout {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
		unfinished.Delete(f)
	}
}

// DiscardAll closes every unfinished file, for a program that must exit
// without running its deferred calls.
func DiscardAll() {
	for f := range unfinished.Range {
		f.(*File).Close()
	}
}

// describe names the user's path in place of the temporary one.
func (f *File) describe(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
