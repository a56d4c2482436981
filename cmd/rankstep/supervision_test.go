package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"rankstep/trace/tracetest"
)

// A supervised is one "rankstep record" of testdata/ways.c, in a folder of its own.
type supervised struct {
	*testing.T
	folder string
	cmd    *exec.Cmd
}

func (s *supervised) start(args ...string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	s.Cleanup(cancel)
	output, err := os.Create(filepath.Join(s.folder, "output"))
	if err != nil {
		s.Fatal(err)
	}
	defer output.Close()
	s.cmd = exec.CommandContext(ctx, args[0], args[1:]...)
	s.cmd.Dir, s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.folder, strings.NewReader("42\n"), output, output
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(syscall.SIGTERM) }
	if err := s.cmd.Start(); err != nil {
		s.Fatal(err)
	}
}

func (s *supervised) output() string {
	text, _ := os.ReadFile(filepath.Join(s.folder, "output"))
	return string(text)
}

func (s *supervised) await(pattern string) {
	s.Helper()
	for start := time.Now(); !regexp.MustCompile(pattern).MatchString(s.output()); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.Fatalf("%q never came in:\n%s", pattern, s.output())
		}
	}
}

// pressCtrlC signals the whole job, as a terminal does.
func (s *supervised) pressCtrlC() { _ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGINT) }

// ends checks the exit status and the output, and that no rank is left.
func (s *supervised) ends(status int, patterns ...string) {
	s.Helper()
	if got, err := statusOf(s.cmd.Wait()); got != status || err != nil {
		s.Errorf("the exit status is %d (%v), want %d:\n%s", got, err, status, s.output())
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(s.output()) {
			s.Errorf("no %q in:\n%s", pattern, s.output())
		}
	}
	for _, pid := range regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(s.output(), -1) {
		if maps, _ := os.ReadFile("/proc/" + pid[1] + "/maps"); strings.Contains(string(maps), s.folder) {
			s.Errorf("the rank with %s still runs", pid[0])
		}
	}
}

func (s *supervised) leaves(pattern string, count int) []string {
	s.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.folder, pattern))
	if len(paths) != count {
		s.Fatalf("%s matches %q, want %d:\n%s", pattern, paths, count, s.output())
	}
	return paths
}

func TestSupervision(t *testing.T) {
	launcher, program := tracetest.Tool(t, "mpirun.mpich"), filepath.Join(t.TempDir(), "ways")
	compile := exec.Command(tracetest.Tool(t, "mpicc.mpich"), "-g", "-o", program, "testdata/ways.c")
	if text, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	line := func(flags string, ranks int, args ...string) []string {
		words := strings.Fields(fmt.Sprintf("rankstep record %s --", flags))
		return append(append(words, launcher, "-np", fmt.Sprint(ranks), program), args...)
	}
	const bothRun, stopped = `(?s)pid.*pid`, "the run was stopped before"
	const killed = -1

	for name, test := range map[string]func(*supervised){
		"a clean run": func(s *supervised) {
			s.start(line("", 2, "echo")...)
			s.ends(0, "read 42", "clean: ", "To step through it: rankstep ways.trace")
			s.leaves("ways.trace*", 1)
		},
		"overwriting": func(s *supervised) {
			for range 2 {
				s.start(line("-o a.zst", 1, "plain")...)
				s.ends(0)
			}
			s.start("rankstep", "convert", "--to", "full", "example:ring", "-o", "a.zst")
			s.ends(0)
			s.start(line("-o a.zst", 1, "plain")...)
			s.ends(2, `\Arankstep: a.zst exists`)
		},
		"a failure after finalize": func(s *supervised) {
			s.start(line("", 1, "fail")...)
			s.ends(0, `the run itself failed \(exit status 7\)`)
		},
		"no MPI": func(s *supervised) {
			s.start(line("", 1, "no-mpi")...)
			s.ends(2, "no rank was seen to call MPI")
			s.leaves("ways*", 0)
		},
		"a launcher that fails": func(s *supervised) {
			s.start("rankstep", "record", "--", launcher, "-f", "no-such-hostfile", program)
			s.ends(2, "the launcher failed")
			s.leaves("ways*", 0)
		},
		"no dashes": func(s *supervised) {
			s.start("rankstep", "record", launcher, "-np", "2", program)
			s.ends(2, `the line to run after "--"`)
		},
		"a journal that cannot grow": func(s *supervised) {
			const limited = `ulimit -f 20000; trap "" XFSZ; exec "$0" long 1000000`
			s.start("rankstep", "record", "--", launcher, "-np", "1", "sh", "-c", limited, program)
			s.ends(2, "wrote ways.trace", "rank 0 on .* could not write its journal")
		},
		"record is killed": func(s *supervised) {
			s.start(line("", 2, "polite")...)
			s.await(bothRun)
			_ = s.cmd.Process.Kill()
			_ = s.cmd.Wait()
			job := -s.cmd.Process.Pid
			defer syscall.Kill(job, syscall.SIGTERM)
			check := exec.Command("rankstep", "check", s.leaves("ways.trace.journals-*", 1)[0])
			if report, _ := check.CombinedOutput(); !strings.Contains(string(report), stopped) {
				s.Errorf("no %q in:\n%s", stopped, report)
			}
		},
		"a hang": func(s *supervised) {
			s.start(line("", 2, "hang")...)
			s.ends(1, "no rank can ever go on", `ways.c:32`, `\[deadlock\]`)
		},
		"a slow run": func(s *supervised) {
			s.start(line("", 2, "slow")...)
			s.ends(0, "clean: ")
		},
		"threads": func(s *supervised) {
			s.start(line("", 2, "threads")...)
			s.await(`(?s)seem to hang.*MPI_THREAD_MULTIPLE.*rank 1 waits in recv.*Ctrl-C`)
			s.pressCtrlC()
			s.ends(1, "stopping the run: interrupt", `\[deadlock\]`)
		},
		"a hang beside work": func(s *supervised) {
			s.start(line("", 3, "partly")...)
			s.await("can never go on, but the others may")
			_ = s.cmd.Process.Signal(syscall.SIGHUP)
			s.ends(1, "stopping the run: hangup", `\[deadlock\]`)
		},
		"a timeout": func(s *supervised) {
			s.start(line("--timeout 2s", 2, "stubborn")...)
			s.ends(3, "its 2s are over", stopped)
		},
		"ranks that exit when told to": func(s *supervised) {
			s.start(line("", 2, "polite")...)
			s.await(bothRun)
			_ = s.cmd.Process.Signal(syscall.SIGTERM)
			s.ends(3, stopped)
		},
		"a second Ctrl-C": func(s *supervised) {
			s.start(line("", 2, "stubborn")...)
			s.await(bothRun)
			_ = s.cmd.Process.Signal(syscall.SIGINT)
			s.await("stopping the run")
			time.Sleep(300 * time.Millisecond) // a signal that follows at once counts as the same
			_ = s.cmd.Process.Signal(syscall.SIGINT)
			s.ends(killed, "The journals are kept")
			s.start("rankstep", "check", s.leaves("ways.trace.journals-*", 1)[0])
			s.ends(3, stopped)
		},
	} {
		t.Run(name, func(t *testing.T) { test(&supervised{T: t, folder: t.TempDir()}) })
	}
}
