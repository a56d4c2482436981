package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// program is a source file of the suite, with what its authors say of it.
type program struct {
	name, path string
	class      class
	faulty     bool
	ranks      string // as the launch line spells the number
	marks      []int  // the lines marked as faulty
	callMarked bool   // whether one of them has an MPI call
}

var (
	launchAndLabel = regexp.MustCompile(`\$ mpirun -np (\d+) \$\{EXE\}\s+\| (OK|ERROR)`)
	mpiCall        = regexp.MustCompile(`\bMPI_\w+\s*\(`)
)

// readSuite reads the programs whose names match, in the order of their names.
func readSuite(folder string, only *regexp.Regexp) ([]program, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var programs []program
	for _, entry := range entries {
		name, isC := strings.CutSuffix(entry.Name(), ".c")
		if !isC || !only.MatchString(name) {
			continue
		}
		p, err := readProgram(name, filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	if len(programs) == 0 {
		return nil, fmt.Errorf("%s has no C program whose name matches %q", folder, only)
	}
	return programs, nil
}

func readProgram(name, path string) (program, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	prefix, _, _ := strings.Cut(name, "_")
	if rightKinds[class(prefix)] == nil {
		return program{}, fmt.Errorf("%s: %q is not a class of the suite", path, prefix)
	}
	header := launchAndLabel.FindStringSubmatch(string(text))
	if header == nil {
		return program{}, fmt.Errorf("%s: found no launch line with a label below it", path)
	}
	p := program{name: name, path: path, class: class(prefix), ranks: header[1], faulty: header[2] == "ERROR"}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line, "MBIERROR") {
			p.marks = append(p.marks, i+1)
			p.callMarked = p.callMarked || mpiCall.MatchString(line)
		}
	}
	return p, nil
}

// sample keeps at most n faulty and n correct programs of each class. It goes by a hash of their names, so that
// every run takes the same ones.
func sample(programs []program, n int) []program {
	type stratum struct {
		class  class
		faulty bool
	}
	byHash := slices.SortedFunc(slices.Values(programs), func(a, b program) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a.name)), crc32.ChecksumIEEE([]byte(b.name)))
	})
	seen := map[stratum]int{}
	var kept []program
	for _, p := range byHash {
		s := stratum{p.class, p.faulty}
		if seen[s] < n {
			kept = append(kept, p)
		}
		seen[s]++
	}
	slices.SortFunc(kept, func(a, b program) int { return cmp.Compare(a.name, b.name) })
	return kept
}
