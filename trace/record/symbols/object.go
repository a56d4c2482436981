package symbols

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ianlancetaylor/demangle"
)

// An object is a program or a shared library.
type object struct {
	name      string
	functions spans[string]
	units     spans[*unit]
}

// readObject reads what it can: a file that is missing or damaged has no functions and no units.
func readObject(path string) *object {
	o := &object{name: filepath.Base(path)}
	file, err := elf.Open(path)
	if err != nil {
		return o
	}
	defer file.Close()
	o.functions, o.units = readFunctions(file), readUnits(file)
	if len(o.units) > 0 {
		return o
	}
	if separate := openDebugFile(path, file); separate != nil {
		defer separate.Close()
		o.functions, o.units = readFunctions(separate), readUnits(separate)
	}
	return o
}

func readFunctions(file *elf.File) spans[string] {
	static, _ := file.Symbols() // a stripped file has only the dynamic ones, and a static file none of those
	dynamic, _ := file.DynamicSymbols()
	var functions spans[string]
	for _, symbol := range slices.Concat(static, dynamic) {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			functions.add(symbol.Value, symbol.Value+symbol.Size, symbol.Name)
		}
	}
	functions.sort()
	return functions
}

func (o *object) locate(address uint64) Location {
	location := Location{Function: fmt.Sprintf("%s+%#x", o.name, address)}
	if name, found := o.functions.find(address); found {
		location.Function = demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams)
	}
	if unit, found := o.units.find(address); found {
		position := unit.locate(address)
		location.File, location.Line = position.file, position.line
	}
	return location
}
