// Package preload makes the C library that records an MPI program: its source, from the table of
// package mpi and the files in the folder c, and the compiled library for the user's MPI.
package preload

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"rankstep/trace/record/mpi"
)

//go:embed c/*.c
var files embed.FS

// Source is the C source of the library, for a real MPI or for SimGrid's simulated one.
func Source(simulated bool) string {
	var g generator
	g.line("#define TABLE_VERSION %#xu", mpi.Version())
	runtime := []string{"process", "rejection"}
	if simulated {
		runtime = []string{"simgrid"}
	}
	common := []string{"prelude", "journal", "recorder", "caller", "ending", "call", "local", "poll"}
	for _, name := range slices.Concat(common, runtime, []string{"watch", "values"}) {
		text, err := files.ReadFile("c/" + name + ".c")
		if err != nil {
			panic(err) // the files are part of the program
		}
		g.line("#line 1 %q\n%s", name+".c", text)
	}
	g.line(`#line 1 "wrappers.c"`)
	g.constants()
	for i := range mpi.Functions {
		g.function(&mpi.Functions[i])
	}
	return g.String()
}

type generator struct{ strings.Builder }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) constants() {
	const put = `  put_constant(r, "%[1]s", HANDLE(MPI_%[1]s));`
	g.line("static void put_constants(struct recorder *r) {")
	for _, name := range slices.Concat(mpi.Constants, mpi.Errors) {
		g.line(put, name)
	}
	for _, name := range slices.Concat(mpi.OptionalConstants, mpi.Ops, mpi.Types) {
		g.line("#ifdef MPI_%[1]s\n"+put+"\n#endif", name)
	}
	g.line("}")
}

// function writes the wrappers of a function: the usual one, and that of MPI 4's large-count form.
func (g *generator) function(f *mpi.Function) {
	g.wrapper(f, false)
	if f.HasLargeForm() {
		g.line("#if MPI_VERSION >= 4")
		g.wrapper(f, true)
		g.line("#endif")
	}
}

// signature lists the parameters of a wrapper with their types, and their names alone.
func signature(f *mpi.Function, large bool) (declared, passed string) {
	var params, names []string
	add := func(cType, name string) { params, names = append(params, cType+" "+name), append(names, name) }
	for i, p := range f.Params {
		if p.Role.Shape() == mpi.Omitted {
			add(p.CType(large), fmt.Sprint("other", i))
		} else {
			add(p.CType(large), p.Role.String())
		}
	}
	for i := 0; f.Class >= mpi.Unsupported && i < mpi.MostParams; i++ {
		add("uintptr_t", fmt.Sprint("word", i))
	}
	if params == nil {
		return "void", ""
	}
	return strings.Join(params, ", "), strings.Join(names, ", ")
}

func (g *generator) wrapper(f *mpi.Function, large bool) {
	name := f.Name
	if large {
		name += "_c"
	}
	if f.Class == mpi.Local {
		g.line("LOCAL_WRAPPER(%s, %d);", name, f.ID)
		return
	}
	declared, passed := signature(f, large)
	// Optimising all wrappers would take seconds, and only the quickest calls would gain by it.
	attributes := "UNOPTIMIZED "
	if f.Class == mpi.Poll || f.Has(mpi.Requests) || f.Has(mpi.Tag) || f.Has(mpi.RecvTag) {
		attributes = ""
	}
	g.line("%sstatic int wrap_%s(%s) {", attributes, name, declared)
	g.line("  static void *cache;")
	g.line("  __typeof(wrap_%s) *real = (__typeof(real))real_function(&cache, %[1]q);", name)
	if f.Class == mpi.Hidden {
		g.line("  struct thread *thread = current_thread();")
		g.line("  thread->depth += 2; /* an error here is not that of a recorded call */")
		g.line("  int result = real(%s);\n  thread->depth -= 2;", passed)
	} else {
		g.arguments(f, large, passed)
		g.results(f, passed)
	}
	g.line("  return result;\n}\nEXPORT_WRAPPER(%s);\n", name)
}

func (g *generator) arguments(f *mpi.Function, large bool, passed string) {
	nulls := "0"
	for i, p := range f.Params {
		if p.Role.Shape() != mpi.Omitted && p.Role != mpi.Statuses && strings.HasSuffix(p.CType(large), "*") {
			nulls += fmt.Sprintf(" | (uint32_t)!%v << %d", p.Role, i)
		}
	}
	g.line("  struct call c;")
	g.line("  struct recorder *r = enter(&c, %d, __builtin_return_address(0), %s);", f.ID, nulls)
	g.line("  if (!r)\n    return real(%s);", passed)
	g.put(f, mpi.Number)
	last := "CALL"
	if slices.ContainsFunc(f.Params, func(p mpi.Param) bool { return p.Role.Shape() == mpi.List }) {
		g.line("  begin_lists(r);")
		g.put(f, mpi.List)
		last = "LISTS"
	}
	if f.Name == "Cancel" {
		g.line("  r->has_cancelled = 1;")
	}
	if f.Name == "Grequest_start" || f.Name == "Op_create" {
		g.line("  r->has_callbacks = 1;")
	}
	if length, completes := completedRequests(f); completes {
		g.line("  int idle = all_null(requests, %s);", length)
	}
	g.watchBefore(f)
	isPoll := 0
	if f.Class == mpi.Poll {
		isPoll = 1
	}
	g.line("  invoke(&c, %s, %d);", last, isPoll)
}

// completedRequests is the length of the array of requests, if the function is a test or a wait.
func completedRequests(f *mpi.Function) (length string, completes bool) {
	i := slices.IndexFunc(f.Params, func(p mpi.Param) bool { return p.Role == mpi.Requests })
	if i < 0 || !f.Has(mpi.Statuses) {
		return "", false
	}
	return f.Params[i].Length, true
}

func (g *generator) put(f *mpi.Function, shape mpi.Shape) {
	var numbers []string
	for _, p := range f.Params {
		if p.Role.Shape() != shape {
			continue
		}
		length := p.Length
		switch {
		case shape == mpi.OutList && f.Has(mpi.Completed):
			length = "*completed"
		case shape == mpi.OutList && f.Has(mpi.Flag):
			length = "*flag ? " + length + " : 0"
		}
		if shape == mpi.Number || shape == mpi.OutNumber {
			numbers = append(numbers, p.Put(length))
		} else {
			g.line("  %s;", p.Put(length))
		}
	}
	if numbers != nil {
		g.line("  PUT(r, %s);", strings.Join(numbers, ", "))
	}
}

func (g *generator) results(f *mpi.Function, passed string) {
	statuses := slices.IndexFunc(f.Params, func(p mpi.Param) bool { return p.Role == mpi.Statuses })
	if statuses >= 0 {
		length, ignore := f.Params[statuses].Length, "MPI_STATUSES_IGNORE"
		if length == "1" {
			ignore = "MPI_STATUS_IGNORE"
		}
		g.line("  MPI_Status few[%s], *own = NULL;", strings.Replace(length, "n", "FEW_STATUSES", 1))
		g.line("  if (statuses == %s)\n    statuses = own = own_statuses(few, %s);", ignore, length)
	}
	g.line("  int result = real(%s);", passed)
	g.ending(f)
	if statuses >= 0 && f.Params[statuses].Length != "1" {
		g.line("  if (own != few && own != MPI_STATUSES_IGNORE)\n    free(own);")
	} else if statuses >= 0 {
		g.line("  (void)own;")
	}
	if f.Name == "Finalize" {
		g.line("  r->is_running = 0;")
	}
	if strings.HasPrefix(f.Name, "Init") {
		g.line("  if (result == MPI_SUCCESS)\n    note_world(r);")
	}
}

// ending writes the statement that completes the record of a call.
func (g *generator) ending(f *mpi.Function) {
	seconds, leave := "0", "leave(&c);"
	if f.Class == mpi.Poll || f.Name == "Waitsome" { // in which SMPI tests the further requests, at a cost
		seconds = "seconds"
		g.line("  double seconds = time_in_poll(&c);")
	}
	g.watchAfter(f)
	if f.Class == mpi.Poll {
		failed := "!*flag"
		if f.Has(mpi.Completed) {
			failed = "*completed == 0"
		}
		g.line("  if (result == MPI_SUCCESS && %s)\n    fold_poll(&c, seconds);\n  else", failed)
	}
	if _, completes := completedRequests(f); completes {
		g.line("  if (!(idle && result == MPI_SUCCESS && drop_repeat(&c, %s)))", seconds)
		leave = "(idle ? leave_idle : leave)(&c);"
	}
	g.line("  {\n  if (begin_return(&c, result, %s)) {", seconds)
	g.put(f, mpi.OutNumber)
	g.put(f, mpi.OutList)
	g.line("  }\n  %s\n  }", leave)
}
