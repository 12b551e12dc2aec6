package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// replaceFile gives path what write writes, or leaves it as it was. It follows
// links and keeps permissions. A device or pipe is simply written to.
func replaceFile(path string, write func(io.Writer) error) error {
	if isStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return cannotWrite(path, err)
		}
		return cannotWrite(path, errors.Join(write(stream), stream.Close()))
	}
	draft, target, err := createDraft(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if err = errors.Join(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to report
	}
	return cannotWrite(path, err)
}

// checkReplaceable returns the error that replaceFile would begin with.
func checkReplaceable(path string) error {
	if isStream(path) {
		return nil
	}
	draft, _, err := createDraft(path)
	if err == nil {
		err = errors.Join(draft.Close(), os.Remove(draft.Name()))
	}
	return cannotWrite(path, err)
}

// isStream reports whether path is a device, a pipe or one of our own outputs.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	stdout, err := os.Stdout.Stat()
	return !info.Mode().IsRegular() || err == nil && os.SameFile(info, stdout)
}

// createDraft creates a file that can be renamed to target, which path leads to.
func createDraft(path string) (draft *os.File, target string, err error) {
	target, mode := path, fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		// Opening it tells a folder or a write-protected file, which a rename would not.
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, "", err
		}
		_ = existing.Close() // nothing was written
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
		mode = info.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(target), fmt.Sprintf(".taut-%x", rand.Uint64()))
	draft, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return draft, target, err
}

// cannotWrite words an error in terms of the user's path, not the draft's.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// sameFile reports whether two paths lead to one regular file, present or to come.
func sameFile(a, b string) bool {
	if a == "" || b == "" || isStream(a) {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(infoA, infoB)
}
