package tracefile_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"rankstep/trace"
	"rankstep/trace/source"
	"rankstep/trace/tracefile"
)

const (
	rank0 = "0 init\n0 send 1 7 3 1\n0 finalize\n"
	rank1 = "1 init\n1 recv 0 7 3 1\n1 finalize\n"
	both  = "0 init|send >1#7:3*4/1|finalize\n1 init|recv <0#7:3*4/1|finalize\n"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func zstandard(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
		"CR":   strings.NewReplacer("\n", "\r").Replace,
		"CR, then LF": func(s string) string {
			return "# title\r" + strings.Replace(s, "\n", "\r", strings.Count(s, "\n")-1)
		},
		"LF, then CR": func(s string) string {
			return strings.Repeat("#\n", 5000) + "# title\r" + strings.ReplaceAll(s, "\n", "\r")
		},
		"long header":     func(s string) string { return strings.Repeat("# licence\n", 5000) + s },
		"padded gzip":     func(s string) string { return gzipped(s) + strings.Repeat("\x00", 5000) },
		"blanks":          strings.NewReplacer(" ", " \t", "\n", " \n\n ").Replace,
		"comments":        func(s string) string { return "# top\n" + strings.ReplaceAll(s, "\n", " # why\n") },
		"no last newline": strings.TrimSpace,
		"BOM":             func(s string) string { return "\ufeff" + s },
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"gzip":            gzipped,
		"zstd":            zstandard,
		"gzip of UTF-16":  func(s string) string { return gzipped(utf16(unicode.LittleEndian)(s)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, "index", save("a\nb\n"), "a", save(rank0), "b", save(rank1))
			for _, tr := range []*trace.Trace{
				load(t, tracefile.Options{}, filepath.Join(dir, "index")),
				load(t, tracefile.Options{}, dir),
				load(t, tracefile.Options{Stdin: strings.NewReader(save(rank0 + rank1))}, "-"),
			} {
				if got := showAll(tr); got != both || assumptions(tr) != "" {
					t.Errorf("%s is\n%s assuming %q (%v)", tr.Name(), got, assumptions(tr), tr.Problem())
				}
				if text := strings.Fields(tr.Text(trace.Ref{Rank: 1, Index: 1})); len(text) < 6 || text[1] != "recv" {
					t.Errorf("%s: the text read back is %q", tr.Name(), text)
				}
			}
		})
	}
}

func TestLayouts(t *testing.T) {
	const old, recent = "t_files/1700000000.1_rank-", "t_files/1800000000.2_rank-"
	recorded := []string{old + "1.txt", "0 init\n", recent + "1.txt", rank0, recent + "2.txt", rank1}
	for name, c := range map[string]struct{ files, open []string }{
		"any order":         {[]string{"t", "b\na\n", "a", rank0, "b", rank1}, []string{"t"}},
		"merged, per rank":  {[]string{"t", "m\nm\n", "m", rank1 + rank0}, []string{"t"}},
		"rank files":        {[]string{"a", rank0, "b", rank1}, []string{"b", "a"}},
		"folder":            {[]string{"a", rank0, "b", rank1, "notes.md", "See a.\n", "a.out", "\x7fELF\x00"}, []string{"."}},
		"moved":             {append(recorded, "t", "/gone/"+recent+"1.txt\nsub/"+recent+"2.txt\n"), []string{"t"}},
		"compressed since":  {[]string{"t", "a\nb\n", "a.gz", gzipped(rank0), "b.zst", zstandard(rank1)}, []string{"t"}},
		"Windows paths":     {[]string{"t", "d\\a\r\n\"d\\b\"\r\n", "d/a", rank0, "d/b", rank1}, []string{"t"}},
		"blanks in paths":   {[]string{"t", "my run/a\nmy run/b\n", "my run/a", rank0, "my run/b", rank1}, []string{"t"}},
		"aborted run":       {append(recorded, "t", ""), []string{"t"}},
		"its folder":        {append(recorded, "t", ""), []string{"."}},
		"index gone":        {recorded, []string{"."}},
		"one rank's file":   {recorded, []string{recent + "2.txt"}},
		"its files' folder": {recorded, []string{"t_files"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, c.files...)
			var paths []string
			for _, name := range c.open {
				paths = append(paths, filepath.Join(dir, name))
			}
			if got := showAll(load(t, tracefile.Options{}, paths...)); got != both {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestEmptyRankFileIsARank(t *testing.T) {
	dir := folder(t, "t", "", "t_files/1800000000.2_rank-1.txt", rank0, "t_files/1800000000.2_rank-2.txt", "")
	if tr := load(t, tracefile.Options{}, dir); tr.Ranks() != 2 || tr.Len(1) != 0 {
		t.Errorf("got\n%s", showAll(tr))
	}
}

func TestAbortedRun(t *testing.T) {
	const first, second = "t_files/1800000000.2_rank-1.txt", "t_files/1800000000.2_rank-2.txt"
	if _, err := tracefile.Load([]string{folder(t, "t", "", first, "", second, "")}, tracefile.Options{}); err == nil || !strings.Contains(err.Error(), "aborted") {
		t.Errorf("empty rank files give %v", err)
	}
	if tr := load(t, tracefile.Options{}, folder(t, "t", "", first, rank0, second, "1 init\n1 recv 0 7 3")); assumptions(tr) != "whole-line" {
		t.Errorf("a line that may be cut off is read assuming %q", assumptions(tr))
	}
}

func TestRankInTwoFiles(t *testing.T) {
	tr := load(t, tracefile.Options{}, folder(t, "a", rank0, "b", rank0))
	if p := tr.Problem(); p == nil || !strings.Contains(p.Error(), "all lines of this rank in one file") {
		t.Errorf("got %v", p)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text, want string
		is         error
	}{
		{"2000000000 init\n", "t:1: the rank is past a limit", trace.ErrLimit},
		{"0 init\n1000000 compute 0\n1 init\n", "t:2: rank 1000000 is past a limit: 999998 of the ranks", trace.ErrLimit},
		{gzipped("0 init " + strings.Repeat("x", source.MaxLineBytes)), "a line of more than", trace.ErrLimit},
		{"gone.txt\n", `t:1: the index lists "gone.txt", which does not exist`, fs.ErrNotExist},
		{"t\n", "the index lists itself", nil},
		{"<?xml version='1.0'?>\n", "neither a trace line", nil},
		{"\x7fELF\x00\x01", "binary file", nil},
		{"\xfd7zXZ\x00", "t is compressed with xz", nil},
		{"# nothing\n", "holds no actions", nil},
		{gzipped(rank0)[:20], "damaged or cut off", nil},
	} {
		_, err := tracefile.Load([]string{filepath.Join(folder(t, "t", c.text), "t")}, tracefile.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) || c.is != nil && !errors.Is(err, c.is) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// manyBlocks is a merged trace of three ranks, in which line n has n as its count.
func manyBlocks() string {
	var text strings.Builder
	for n := 1; n <= 60_000; n++ {
		fmt.Fprintf(&text, "%d send 0 1 %d 6\n", n%3, n)
	}
	return text.String()
}

func TestTextOfALargeTrace(t *testing.T) {
	var read, total int64
	tr := load(t, tracefile.Options{Progress: func(r, t int64) { read, total = r, t }}, filepath.Join(folder(t, "t", manyBlocks()), "t"))
	if size := int64(len(manyBlocks())); read != size || total != size {
		t.Errorf("progress ended at %d of %d, want %d", read, total, size)
	}
	var readers sync.WaitGroup
	for rank := range trace.Rank(3) {
		readers.Go(func() {
			for i := trace.Index(0); i < tr.Len(rank); i += 97 {
				ref := trace.Ref{Rank: rank, Index: i}
				place, count := tr.Place(ref), tr.Action(ref).Send.Count
				found, err := tr.Find("t", place.Line)
				if int64(place.Line) != count || place.Text != fmt.Sprintf("%d send 0 1 %d 6", rank, count) || found != ref || err != nil {
					t.Errorf("%v has count %d and place %+v, found again as %v", ref, count, place, found)
				}
			}
		})
	}
	readers.Wait()
	n := 0
	for ref, text := range tr.Texts() {
		n++
		if string(text) != fmt.Sprintf("%d send 0 1 %d 6", ref.Rank, n) || tr.Action(ref).Send.Count != int64(n) {
			t.Fatalf("text %d is %q of %v", n, text, ref)
		}
	}
	if n != tr.Actions() {
		t.Errorf("got %d texts of %d", n, tr.Actions())
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := tracefile.Options{Context: ctx, Progress: func(int64, int64) { cancel() }}
	if _, err := tracefile.Load([]string{filepath.Join(folder(t, "t", manyBlocks()), "t")}, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestChangedFileShowsNoWrongText(t *testing.T) {
	path := filepath.Join(folder(t, "t", rank0), "t")
	tr := load(t, tracefile.Options{}, path)
	if err := os.WriteFile(path, []byte(strings.Replace(rank0, "7", "8", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	if ref := (trace.Ref{Index: 1}); tr.Text(ref) != trace.ChangedText || tr.Fields(ref) != nil {
		t.Errorf("got %q and %v", tr.Text(ref), tr.Fields(ref))
	}
}

func TestSourceAndFind(t *testing.T) {
	dir := folder(t, "run/rank-1.txt", lines("0 location my file.c 41|0 init|# note|0 finalize"), "run/rank-11.txt", "1 init\n")
	tr := load(t, tracefile.Options{}, filepath.Join(dir, "run"))
	if first, second := tr.Place(trace.Ref{}), tr.Place(trace.Ref{Index: 1}); first.Source != "my file.c:41" || first.Line != 2 || second.Source != "" {
		t.Errorf("got %+v and %+v", first, second)
	}
	if ref, err := tr.Find("run/rank-1.txt", 3); err != nil || ref != (trace.Ref{Index: 1}) {
		t.Errorf("got %v, %v", ref, err)
	}
	for ending, want := range map[string]string{"1.txt": "fits 2 files", "x.txt": "no file", "rank-11.txt": "no action at line 2"} {
		if _, err := tr.Find(ending, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", ending, err, want)
		}
	}
}

// The files of a long index are looked at on several goroutines, which leave the odd ones to the first.
func TestLongIndexWithOddFiles(t *testing.T) {
	const ranks = 100
	var files []string
	var index, merged strings.Builder
	for rank := range ranks {
		name, text := fmt.Sprintf("rank-%d.txt", rank), fmt.Sprintf("%d compute %d\n%[1]d barrier\n", rank, rank+1)
		fmt.Fprintln(&index, name)
		merged.WriteString(text)
		switch rank {
		case 40:
			name, text = name+".gz", gzipped(text)
		case 61:
			text = utf16(unicode.LittleEndian)(text)
		}
		files = append(files, name, text)
	}
	inFolder(t, append(files, "index", index.String(), "merged", merged.String())...)
	got, want := load(t, tracefile.Options{}, "index"), load(t, tracefile.Options{}, "merged")
	if got.Ranks() != ranks || showAll(got) != showAll(want) {
		t.Errorf("the index gives\n%s\nwant\n%s", showAll(got), showAll(want))
	}
	if err := errors.Join(os.Remove("rank-71.txt"), os.Remove("rank-90.txt")); err != nil {
		t.Fatal(err)
	}
	_, err := tracefile.Load([]string{"index"}, tracefile.Options{})
	if !strings.HasPrefix(fmt.Sprint(err), "index:72: ") {
		t.Errorf("got the error %v, want one about the first missing file", err)
	}
}
