package lesson

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The files are named NN-NAME.txt, and are taken in that order.
//
//go:embed lessons/*.txt
var courseFiles embed.FS

// A Builtin is a lesson of the course that comes with the program.
type Builtin struct {
	Number             int
	Name, Title, About string
	// Source is its file, which a teacher can start from.
	Source string
}

// Course lists the built-in lessons in order.
func Course() []Builtin { return slices.Clone(course()) }

var course = sync.OnceValue(func() []Builtin {
	paths, _ := fs.Glob(courseFiles, "lessons/*.txt") // the pattern is well formed
	course := make([]Builtin, len(paths))
	for i, path := range paths {
		source, err := courseFiles.ReadFile(path)
		if err != nil {
			panic(err) // the files are part of the program
		}
		_, name, _ := strings.Cut(strings.TrimSuffix(path, ".txt"), "-")
		written := parse(string(source), &mistakes{})
		course[i] = Builtin{i + 1, name, written.title, written.about, string(source)}
	}
	return course
})

// Load validates the lesson.
func (b Builtin) Load(ctx context.Context) (*Lesson, error) {
	l, err := Read(ctx, b.Name+".txt", strings.NewReader(b.Source))
	if err == nil {
		l.Number = b.Number
	}
	return l, err
}

// Next is the built-in lesson that follows this one, if there is one.
func (l *Lesson) Next() (Builtin, bool) {
	if l.Number == 0 || l.Number == len(course()) {
		return Builtin{}, false
	}
	return course()[l.Number], true
}

// Find looks up a built-in lesson by its number or name.
func Find(name string) (Builtin, error) {
	course := Course()
	number, _ := strconv.Atoi(name) // 0 is no lesson's
	for _, b := range course {
		if b.Number == number || strings.EqualFold(b.Name, name) {
			return b, nil
		}
	}
	return Builtin{}, fmt.Errorf(`there is no lesson %q; "rankstep learn" lists lessons 1 to %d`, name, len(course))
}

// Open loads a built-in lesson by its number or name, or else a file.
func Open(ctx context.Context, name string) (*Lesson, error) {
	b, notBuiltin := Find(name)
	if notBuiltin == nil {
		return b.Load(ctx)
	}
	l, err := Load(ctx, name)
	if os.IsNotExist(err) && !strings.ContainsAny(name, "./") {
		return nil, notBuiltin
	}
	return l, err
}
