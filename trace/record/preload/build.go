package preload

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"rankstep/trace/record/toolchain"
)

// Build returns the path of the library for a compiler's MPI. On first use it compiles the library into
// the user's cache, and says so on progress. Several processes may do that at once.
func Build(ctx context.Context, compiler toolchain.Compiler, progress io.Writer) (path string, err error) {
	folder, err := cacheFolder()
	if err != nil {
		return "", err
	}
	source := Source(compiler.Library.MPI == toolchain.SimGrid)
	key, err := cacheKey(compiler, source)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, "librankstep-"+key+".so")
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && isPrivate(info) {
		return path, nil
	}
	fmt.Fprintf(progress, "rankstep: compiling the recorder for %s with %s (first use only)\n",
		compiler.Library.MPI, compiler.Path)
	if err := compile(ctx, compiler, source, path); err != nil {
		return "", err
	}
	return path, nil
}

// cacheKey changes with all that goes into the library, and when the MPI is upgraded in place.
func cacheKey(compiler toolchain.Compiler, source string) (string, error) {
	mpi, err := os.Stat(compiler.Library.Path)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d %d %s", arguments(compiler), compiler.Flags,
		compiler.Library.Path, mpi.Size(), mpi.ModTime().UnixNano(), source))
	return fmt.Sprintf("%x", sum[:12]), nil
}

const sourceName, outputName = "recorder.c", "recorder.so"

func arguments(compiler toolchain.Compiler) []string {
	args := []string{"-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-o", outputName, sourceName}
	if compiler.Library.MPI != toolchain.SimGrid {
		// The library must load MPI itself, since an interpreter loads it too late to be found.
		// Some wrappers set no run path for that.
		args = append(args, "-Wl,--no-as-needed", "-Wl,-rpath,"+filepath.Dir(compiler.Library.Path))
	}
	return append(args, "-ldl")
}

// compile works in a folder of its own, so that the library appears at path whole or not at all.
func compile(ctx context.Context, compiler toolchain.Compiler, source, path string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(path), "compiling-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.WriteFile(filepath.Join(scratch, sourceName), []byte(source), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, compiler.Path, arguments(compiler)...)
	cmd.Dir = scratch
	cmd.WaitDelay = time.Second // the children of a killed wrapper keep its output open
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s could not compile the recorder: %w\n%s", compiler.Path, err, bytes.TrimSpace(output))
	}
	compiled := filepath.Join(scratch, outputName)
	if err := os.Chmod(compiled, 0o700); err != nil {
		return err
	}
	return os.Rename(compiled, path)
}
