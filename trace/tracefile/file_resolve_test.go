package tracefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracefile"
)

// inFolder is folder, and works there. In the texts, $PWD stands for it, and "-> TARGET" makes a link.
func inFolder(t *testing.T, namesAndTexts ...string) {
	dir := folder(t, namesAndTexts...)
	t.Chdir(dir)
	for i := 0; i < len(namesAndTexts); i += 2 {
		name, text := namesAndTexts[i], strings.ReplaceAll(namesAndTexts[i+1], "$PWD", dir)
		err := os.Remove(name)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestIndexReadsItsOwnFiles(t *testing.T) {
	// Another trace stands where the index was written.
	others := []string{
		"run/t", "", "run/a", "0 init\n", "run/b", "1 init\n",
		"run/t_files/a", "0 init\n", "run/t_files/b", "1 init\n", "run/0/a", "0 init\n", "run/1/b", "1 init\n",
	}
	const recorded = "run/t_files/a|run/t_files/b"
	for name, c := range map[string]struct{ index, entries, first, second string }{
		"moved":              {"old/t", recorded, "old/t_files/a", "old/t_files/b"},
		"absolute":           {"old/t", "$PWD/run/t_files/a|$PWD/run/t_files/b", "old/t_files/a", "old/t_files/b"},
		"renamed":            {"run/u", recorded, "run/u_files/a", "run/u_files/b"},
		"only index renamed": {"old/u", recorded, "old/t_files/a", "old/t_files/b"},
		"compressed":         {"run/u.gz", recorded, "run/u_files/a.gz", "run/u_files/b"},
		"commented":          {"old/t", "run/t_files/a|run/t_files/b # second", "old/t_files/a", "old/t_files/b"},
		"one folder":         {"old/t", "$PWD/run/a|$PWD/run/b", "old/a", "old/b"},
		"a folder for each":  {"old/t", "run/0/a|run/1/b", "old/0/a", "old/1/b"},
		"files elsewhere":    {"run/list", "$PWD/far/a|$PWD/far/b", "far/a", "far/b"},
		"from here":          {"run/list", "far/a|far/b", "far/a", "far/b"},
	} {
		t.Run(name, func(t *testing.T) {
			own := []string{c.index, lines(c.entries), c.first, rank0, c.second, rank1, "link", "-> " + c.index}
			inFolder(t, append(others, own...)...)
			for _, path := range []string{c.index, "link"} {
				tr := load(t, tracefile.Options{}, path)
				if got := showAll(tr); got != both || !trace.HasPathEnding(tr.File(1), c.second) {
					t.Errorf("%s reads from %s:\n%s", path, tr.File(1), got)
				}
			}
			// No file comes from the other trace in place of one that is lost.
			if err := os.Remove(c.second); err != nil {
				t.Fatal(err)
			}
			_, err := tracefile.Load([]string{c.index}, tracefile.Options{})
			if err == nil || !strings.Contains(err.Error(), ":2: ") {
				t.Errorf("without %s: %v", c.second, err)
			}
		})
	}
}

func TestCopyWithoutRankFiles(t *testing.T) {
	inFolder(t, "run/t_files/a", rank0, "copy/t", "run/t_files/a\n", "copy/t_files/notes", "")
	_, err := tracefile.Load([]string{"copy/t"}, tracefile.Options{})
	if err == nil || !strings.Contains(err.Error(), "copy/t_files") {
		t.Errorf("got %v", err)
	}
}

func TestFolderLosesNoRank(t *testing.T) {
	const xz = "\xfd7zXZ\x00"
	for _, c := range []struct{ name, text, want string }{
		{"rank-2.txt", "", "holds no actions"},
		{"rank-10.txt", "# to do\n", "holds no actions"},
		{"rank-2.txt.gz", gzipped(""), "holds no actions"},
		{"rank-2.txt", "\x00\x00\x00", "binary"},
		{"master.txt", "\x00\x00\x00", "binary"},
		{"rank-2.txt.xz", xz, "xz"},
		{"rank-2.txt.gz", gzipped(rank0)[:12], "damaged"},
		{"rank-2.txt", "-> gone", "a link to gone"},
		{"rank-2.txt", "Segmentation fault\n", ":1:"},
		{"rank-2.txt", "init\nsend 0 1\n", ":1:"},
	} {
		dir := t.Name()
		inFolder(t, dir+"/rank-0.txt", rank0, dir+"/rank-1.txt", rank1, filepath.Join(dir, c.name), c.text)
		tr, err := tracefile.Load([]string{dir}, tracefile.Options{})
		if err == nil && tr.Problem() != nil {
			err = tr.Problem()
		}
		if err == nil || !strings.Contains(err.Error(), c.name) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %s", c.name, c.text, err, c.want)
		}
	}

	inFolder(t, "rank-0.txt", rank0, "rank-1.txt", rank1,
		"rank-1.txt.xz", xz, "all.tar.xz", xz, "rank-2.log", "", "notes.txt", "", "latest", "-> gone")
	if got := showAll(load(t, tracefile.Options{}, ".")); got != both {
		t.Errorf("among other files, got\n%s", got)
	}

	inFolder(t, "index", "rank-0.txt\nrank-1.txt\n", "rank-1.txt", rank1)
	if _, err := tracefile.Load([]string{"."}, tracefile.Options{}); err == nil || !strings.Contains(err.Error(), "rank-0.txt") {
		t.Errorf("without the first file of the index, got %v", err)
	}
}

func TestOneRankFileFindsCompressedOthers(t *testing.T) {
	const run = "1800000000.2_rank-"
	inFolder(t, run+"1.txt", rank0, run+"1.txt.gz", gzipped(rank0), run+"2.txt.gz", gzipped(rank1))
	if got := showAll(load(t, tracefile.Options{}, run+"1.txt")); got != both {
		t.Errorf("got\n%s", got)
	}
}

func TestLocationWithoutAFile(t *testing.T) {
	inFolder(t, "t", lines("0 location a.f90 3|0 init|0 location  0|0 finalize"))
	tr := load(t, tracefile.Options{}, "t")
	if tr.Problem() != nil || tr.Len(0) != 2 || tr.Place(trace.Ref{Index: 1}).Source != "" || len(tr.Sources()) != 1 {
		t.Errorf("got %s with the sources %v (%v)", showAll(tr), tr.Sources(), tr.Problem())
	}
}
