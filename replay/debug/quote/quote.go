// Package quote lets a command name any file. A name may stand in double quotes, with the escapes of a Go string.
package quote

import (
	"strconv"
	"strings"
)

// Line is FILE:LINE, with the file in quotes if a command could misread it.
func Line(file string, line int) string { return Name(file) + ":" + strconv.Itoa(line) }

// Name is the name of a file, in quotes if a command could misread it.
func Name(file string) string {
	if quoted := strconv.Quote(file); quoted != `"`+file+`"` || strings.ContainsAny(file, " #=") {
		return quoted
	}
	return file
}

// File is the name that a text stands for, in quotes or not.
func File(text string) string {
	if name, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return name
	}
	return text
}

// Cut is like [strings.Cut], but passes over what is in quotes.
func Cut(text, separator string) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		if rest, ok := strings.CutPrefix(text[i:], separator); ok {
			return text[:i], rest, true
		}
		if text[i] != '"' {
			continue
		}
		if quoted, err := strconv.QuotedPrefix(text[i:]); err == nil {
			i += len(quoted) - 1
		}
	}
	return text, "", false
}

// Fields splits a text at the spaces that are not in quotes.
func Fields(text string) (fields []string) {
	for text != "" {
		var field string
		field, text, _ = Cut(text, " ")
		if field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}
