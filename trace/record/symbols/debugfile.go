package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// systemDebugFolder is where distributions install debug information.
const systemDebugFolder = "/usr/lib/debug"

// openDebugFile opens the file to which the debug information of the file at path was moved, or returns nil.
// It looks where GDB does: by build id, and then by the name and checksum in .gnu_debuglink.
func openDebugFile(path string, file *elf.File) *elf.File {
	const noteHeaderBytes = 16 // three words and "GNU\0"
	if note := sectionData(file, ".note.gnu.build-id"); len(note) > noteHeaderBytes {
		id := hex.EncodeToString(note[noteHeaderBytes:])
		if debug, err := elf.Open(filepath.Join(systemDebugFolder, ".build-id", id[:2], id[2:]+".debug")); err == nil {
			return debug
		}
	}
	name, rest, _ := bytes.Cut(sectionData(file, ".gnu_debuglink"), []byte{0})
	if len(rest) < crc32.Size {
		return nil
	}
	checksum := file.ByteOrder.Uint32(rest[len(rest)-crc32.Size:])
	home := filepath.Dir(path)
	for _, folder := range []string{home, filepath.Join(home, ".debug"), filepath.Join(systemDebugFolder, home)} {
		if candidate := filepath.Join(folder, string(name)); hasChecksum(candidate, checksum) {
			debug, _ := elf.Open(candidate)
			return debug
		}
	}
	return nil
}

// sectionData is nil for a section that is missing or cannot be read.
func sectionData(file *elf.File, name string) []byte {
	section := file.Section(name)
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	return data
}

func hasChecksum(path string, checksum uint32) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return err == nil && hash.Sum32() == checksum
}
