package preload

import (
	"slices"
	"strings"

	"rankstep/trace/record/mpi"
)

// This file has the calls of c/watch.c in the wrappers.

// watchBefore writes what precedes the real function, while the recorder is locked.
func (g *generator) watchBefore(f *mpi.Function) {
	if length, ends := endedRequests(f); ends {
		g.line("  struct given_requests given;\n  keep_requests(r, &given, requests, %s);", length)
	}
}

// endedRequests is the length of the array of requests, if the function completes or frees them.
func endedRequests(f *mpi.Function) (length string, ends bool) {
	if f.Name == "Request_free" {
		return "1", true
	}
	return completedRequests(f)
}

// watchAfter writes what follows the real function.
func (g *generator) watchAfter(f *mpi.Function) {
	if _, ends := endedRequests(f); ends {
		g.line("  if (given.count)\n    compare_requests(&c, &given, result != MPI_SUCCESS ? -1 : %s);", completed(f))
	} else if statement := watchStatement(f); statement != "" {
		g.line("  if (result == MPI_SUCCESS)\n    %s;", statement)
	}
}

// completed is the last two arguments of compare_requests.
func completed(f *mpi.Function) string {
	switch {
	case f.Name == "Request_free":
		return "-1, NULL"
	case f.Has(mpi.Completed):
		return "*completed > 0 ? *completed : 0, indices"
	case f.Has(mpi.Index) && f.Has(mpi.Flag):
		return "!!*flag, index"
	case f.Has(mpi.Index):
		return "1, index"
	case f.Name == "Testall": // SimGrid's frees the finished requests even if it fails
		return "*flag ? given.count : r->journal.header->simulated ? -1 : 0, NULL"
	case f.Has(mpi.Flag):
		return "*flag ? given.count : 0, NULL"
	}
	return "given.count, NULL"
}

func watchStatement(f *mpi.Function) string {
	request, window, persistent := "NULL", "MPI_WIN_NULL", "0"
	if f.Has(mpi.NewRequest) {
		request = "newrequest"
	}
	if f.Has(mpi.Win) {
		window = "win"
	}
	if strings.HasSuffix(f.Name, "_init") {
		persistent = "1"
	}
	// Of a collective or a fetching call, MPI may ignore the count and the type, so the recorder cannot ask about them.
	data := "sbuf, 1, MPI_DATATYPE_NULL"
	switch {
	case f.Name == "Start":
		return "watch_starts(&c, requests, 1)"
	case f.Name == "Startall":
		return "watch_starts(&c, requests, n)"
	case f.Name == "Win_fence", f.Name == "Win_complete",
		strings.HasPrefix(f.Name, "Win_unlock"), strings.HasPrefix(f.Name, "Win_flush"):
		return "compare_window(&c, win)"
	case slices.Contains([]string{"Put", "Rput", "Accumulate", "Raccumulate"}, f.Name):
		data = "buf, dest == MPI_PROC_NULL ? 0 : count, type"
	case f.Name == "Ibcast":
		data = "buf, 1, MPI_DATATYPE_NULL"
	case !f.Has(mpi.SendBuf), !f.Has(mpi.NewRequest) && !f.Has(mpi.Win):
		return ""
	case f.Has(mpi.Tag):
		data = "sbuf, dest == MPI_PROC_NULL ? 0 : scount, stype"
	}
	return "watch_buffer(" + strings.Join([]string{"&c", data, request, window, persistent}, ", ") + ")"
}
