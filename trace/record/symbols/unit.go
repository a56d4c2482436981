package symbols

import (
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
)

// libraryHeader matches the files of the system, and the C++ headers of compilers, MPIs and Boost under any prefix.
var libraryHeader = regexp.MustCompile(
	`^/usr/(local/)?(include|lib|lib64)/|/include/(c\+\+|boost)/|/boost/mpi/|/ompi/mpi/cxx/|/mpicxx\.h$`)

type position struct {
	file string
	line int
}

// A unit is what was compiled from one source file. Its tables are read when an address first falls in it.
type unit struct {
	data  *dwarf.Data
	entry *dwarf.Entry

	isRead bool
	lines  spans[position]
	// inlined has the position of each call that was inlined. A call comes before those within it.
	inlined []span[position]
}

func readUnits(file *elf.File) spans[*unit] {
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	var units spans[*unit]
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			units.sort()
			return units
		}
		u := &unit{data: data, entry: entry}
		ranges, _ := data.Ranges(entry) // a unit whose ranges cannot be read holds no address
		for _, r := range ranges {
			units.add(r[0], r[1], u)
		}
	}
}

// locate returns the innermost position of an address that is not in a library's header, or else the outermost.
func (u *unit) locate(address uint64) position {
	if !u.isRead {
		u.read()
	}
	at, _ := u.lines.find(address)
	for _, call := range slices.Backward(u.inlined) {
		if call.holds(address) && (at.line == 0 || libraryHeader.MatchString(at.file)) {
			at = call.value
		}
	}
	if at.line == 0 || at.file == "" {
		return position{}
	}
	return at
}

func (u *unit) read() {
	u.isRead = true
	reader, err := u.data.LineReader(u.entry)
	if reader == nil || err != nil {
		return
	}
	paths := u.paths(reader.Files())
	u.readLines(reader, paths)
	u.readInlined(reader.Files(), paths)
}

// paths makes the names of files absolute. The reader does so only up to DWARF 4.
func (u *unit) paths(files []*dwarf.LineFile) map[*dwarf.LineFile]string {
	folder, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	paths := map[*dwarf.LineFile]string{}
	for _, file := range files {
		switch {
		case file == nil:
		case filepath.IsAbs(file.Name) || !filepath.IsAbs(folder):
			paths[file] = filepath.Clean(file.Name)
		default:
			paths[file] = filepath.Join(folder, file.Name)
		}
	}
	return paths
}

// readLines sorts the rows, since those of optimised code are out of order, which LineReader.SeekPC does not expect.
func (u *unit) readLines(reader *dwarf.LineReader, paths map[*dwarf.LineFile]string) {
	previous, discarded := dwarf.LineEntry{EndSequence: true}, false
	for row := (dwarf.LineEntry{}); reader.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			discarded = row.Address == 0
		} else if !discarded {
			u.lines.add(previous.Address, row.Address, position{paths[previous.File], previous.Line})
		}
	}
	u.lines.sort()
}

func (u *unit) readInlined(files []*dwarf.LineFile, paths map[*dwarf.LineFile]string) {
	reader := u.data.Reader()
	reader.Seek(u.entry.Offset)
	for depth := 0; ; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return
		}
		if entry.Children {
			depth++
		} else if entry.Tag == 0 {
			depth--
		}
		if depth <= 0 {
			return
		}
		if entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		if file < 0 || file >= int64(len(files)) {
			continue
		}
		ranges, _ := u.data.Ranges(entry)
		for _, r := range ranges {
			u.inlined = append(u.inlined, span[position]{r[0], r[1], position{paths[files[file]], int(line)}})
		}
	}
}
