package wording

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Place is FILE:LINE, as compilers write it and editors read it.
func Place(path string, line int) string { return path + ":" + strconv.Itoa(line) }

// ShortPlace is FILE:LINE for a reader: printable, and with only the file's base name.
func ShortPlace(path string, line int) string { return Printable(Place(filepath.Base(path), line)) }

// NearPlace shortens a path, or FILE:LINE, that lies within the working directory. An editor still finds it.
func NearPlace(place string) string {
	folder, err := os.Getwd()
	if err != nil {
		return place
	}
	return strings.TrimPrefix(place, folder+string(filepath.Separator))
}
