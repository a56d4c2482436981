package textfile

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// text is what the files in testdata hold. They were piped through pzstd, zstd --long=30, bzip2 and xz.
const text = "0 init\n0 finalize\n"

func sample(t *testing.T, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func written(t rapid.TB, name, content string) string {
	var file bytes.Buffer
	w, err := NewWriter(&file, name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot write", name)
	}
	return file.String()
}

func read(file string) (string, error) {
	r, err := NewReader(strings.NewReader(file))
	if err != nil {
		return "", err
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	return string(content), err
}

func TestCompressed(t *testing.T) {
	for name, file := range map[string]string{
		"pzstd":        sample(t, "pzstd.zst"),
		"long window":  sample(t, "long.zst"),
		"bzip2":        sample(t, "text.bz2"),
		"written zstd": written(t, "t.zst", text),
		"one zero":     written(t, "t.gz", text) + "\x00",
		"members": written(t, "t.gz", text[:3]) + written(t, "t.gz", text[3:9]) +
			"\x00\x00" + written(t, "t.gz", text[9:]),
	} {
		if got, err := read(file); got != text || err != nil || IsPlain([]byte(file)) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNoText(t *testing.T) {
	var tarred, zipped bytes.Buffer
	zipper := zip.NewWriter(&zipped)
	_, err := zipper.Create("t")
	if err := errors.Join(err, zipper.Close(), tar.NewWriter(&tarred).WriteHeader(&tar.Header{Name: "t"})); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, want string }{
		{sample(t, "text.xz"), "compressed with xz"},
		{tarred.String(), "tar archive"},
		{written(t, "t.gz", tarred.String()), "tar archive"},
		{zipped.String(), "zip archive"},
		{"\x7fELF\x02\x01\x01\x00", "compiled"},
		{"0\x00 \x00i\x00", "UTF-16"},
		{"\x01\x00\x00\x00", "a binary file, not text"},
		{written(t, "t.gz", text) + "\x00 and more than a header", "damaged"},
		{sample(t, "text.bz2")[:30], "damaged"},
	} {
		if _, err := read(c.file); err == nil || !strings.Contains(err.Error(), c.want) || IsPlain([]byte(c.file)) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestReplaceCRKeepsLinesAndOffsets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.StringMatching(`[a\r\n]*`).Draw(t, "text")
		after := []byte(before)
		ReplaceCR(after)
		if want := strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(before); string(after) != want {
			t.Fatalf("got %q, want %q", after, want)
		}
	})
}
