// Package seal marks a trace as a recording, with a last line that holds the checksum of all the others.
// So a recording, which can be made again, is told from a trace that someone has typed or edited.
package seal

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"rankstep/trace/textfile"
)

func lastLine(checksum uint32) string {
	return fmt.Sprintf("# recorded by rankstep, checksum %08x\n", checksum)
}

// Write passes on the lines that write gives, and seals them.
func Write(w io.Writer, write func(io.Writer) error) error {
	sum := crc32.NewIEEE()
	if err := write(io.MultiWriter(w, sum)); err != nil {
		return err
	}
	_, err := io.WriteString(w, lastLine(sum.Sum32()))
	return err
}

// Intact reports whether a file, which may be compressed, can be read and is as Write left it.
func Intact(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := textfile.NewReader(file)
	if err != nil {
		return false
	}
	defer text.Close()

	lines, sum, sealBytes := bufio.NewReaderSize(text, 1<<18), crc32.NewIEEE(), len(lastLine(0))
	for {
		block, err := lines.Peek(lines.Size())
		body := max(len(block)-sealBytes, 0)
		sum.Write(block[:body])
		if err != nil {
			return err == io.EOF && string(block[body:]) == lastLine(sum.Sum32())
		}
		lines.Discard(body)
	}
}
