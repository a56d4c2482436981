package preload_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rankstep/trace/record/preload"
	"rankstep/trace/record/toolchain"
)

// scriptedCompiler returns a compiler that runs a shell script, and the folder of an empty cache for it.
func scriptedCompiler(t *testing.T, script string) (compiler toolchain.Compiler, cache string) {
	folder := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", folder)
	compiler.Path = filepath.Join(folder, "mpicc")
	compiler.Library = toolchain.Library{MPI: toolchain.MPICH, Path: filepath.Join(folder, "libmpi.so")}
	for _, path := range []string{compiler.Path, compiler.Library.Path} {
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return compiler, filepath.Join(folder, "rankstep")
}

const slowCompiler = `while [ "$1" != -o ]; do shift; done; printf who >"$2"; sleep 0.05; printf le >>"$2"`

func TestBuildCompilesOnceForEachMPI(t *testing.T) {
	compiler, _ := scriptedCompiler(t, slowCompiler)
	expect := func(when string, compiles bool) {
		var progress strings.Builder
		_, err := preload.Build(t.Context(), compiler, &progress)
		if err != nil || strings.Contains(progress.String(), "compiling") != compiles {
			t.Errorf("%s: said %q, error %v; want compiling: %t", when, &progress, err, compiles)
		}
	}
	expect("at first", true)
	expect("again", false)
	compiler.Flags = "gcc -DOTHER"
	expect("with other flags", true)
	if err := os.WriteFile(compiler.Library.Path, []byte("upgraded"), 0o700); err != nil {
		t.Fatal(err)
	}
	expect("after an upgrade", true)
}

func TestConcurrentBuildsSeeWholeLibraries(t *testing.T) {
	compiler, cache := scriptedCompiler(t, slowCompiler)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			path, err := preload.Build(t.Context(), compiler, io.Discard)
			if text, _ := os.ReadFile(path); err != nil || string(text) != "whole" {
				t.Errorf("library %q, error %v", text, err)
			}
		})
	}
	group.Wait()
	if entries, _ := os.ReadDir(cache); len(entries) != 1 {
		t.Errorf("the cache holds %v, want one library", entries)
	}
	if info, err := os.Stat(cache); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is %v (error %v), want mode 0700", info, err)
	}
}

func TestBuildShowsCompileErrorsAndKeepsNothing(t *testing.T) {
	compiler, cache := scriptedCompiler(t, "echo 'mpi.h: No such file' >&2; exit 1")
	_, err := preload.Build(t.Context(), compiler, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "mpi.h: No such file") {
		t.Errorf("error %v, want the compiler's output", err)
	}
	if entries, _ := os.ReadDir(cache); len(entries) != 0 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestBuildRefusesUnfitCaches(t *testing.T) {
	for _, e := range []struct {
		name         string
		parent, mode os.FileMode
		want         string
	}{
		{"group", 0o700, 0o770, "can write"},
		{"all", 0o700, 0o707, "can write"},
		{"parent", 0o777, 0o700, "can write"},
		{"a space", 0o700, 0o700, "LD_PRELOAD"},
		{"a:colon", 0o700, 0o700, "LD_PRELOAD"},
	} {
		compiler, _ := scriptedCompiler(t, slowCompiler)
		parent := filepath.Join(t.TempDir(), e.name)
		cache := filepath.Join(parent, "rankstep")
		t.Setenv("XDG_CACHE_HOME", parent)
		if os.MkdirAll(cache, 0o700) != nil || os.Chmod(parent, e.parent) != nil || os.Chmod(cache, e.mode) != nil {
			t.Fatal("cannot prepare", cache)
		}
		_, err := preload.Build(t.Context(), compiler, io.Discard)
		if err == nil || !strings.Contains(err.Error(), e.want) {
			t.Errorf("%s: error %v, want one with %q", e.name, err, e.want)
		}
	}
}
