package wording

import (
	"path/filepath"
	"strconv"
)

// Place is FILE:LINE, as compilers write it and editors read it.
func Place(path string, line int) string { return path + ":" + strconv.Itoa(line) }

// ShortPlace is FILE:LINE for a reader: printable, and with only the file's base name.
func ShortPlace(path string, line int) string { return Printable(Place(filepath.Base(path), line)) }
