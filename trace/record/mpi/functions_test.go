package mpi_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/trace/record/mpi"
	"rankstep/trace/tracetest"
)

// notIntercepted matches the functions that need no wrapper, without "MPI_" and "_c".
var notIntercepted = regexp.MustCompile(`^(` + strings.Join([]string{
	// These work on the rank's own objects and memory.
	`(T|Info|Status|Errhandler|Error|Add_error|Attr|Keyval|Aint|Get|Pack|Unpack)(_.*)?`,
	`Group_(size|rank|compare|translate_ranks|from_session_pset)`,
	`.*_(c2f|f2c|errhandler|keyval|attr|get_name|get_info|get_group)`,
	`Type_(get_.*|size|size_x|extent|lb|ub)|Op_commutative|Reduce_local|Test_cancelled|Address|(Alloc|Free)_mem`,
	`Comm_(rank|size|compare|remote_size|test_inter|get_parent)|Topo_test|Dims_create|(Cart|Graph)dims?_get`,
	`(Cart|Graph|Dist_graph)_(coords|get|map|rank|shift|neighbors.*)|Session_get_.*`,
	`Win_(attach|detach|set_name|shared_query|sync)|File_get_(amode|atomicity|type_extent)|Register_datarep`,
	`Initialized|Finalized|Is_thread_main|Query_thread|Pcontrol|Wtime|Wtick|Grequest_complete`,
	// MPI_Buffer_detach waits only for sends that are recorded, and a replay has no buffer to free.
	`Buffer_(attach|detach)`,
	// These are collective, but only pass hints.
	`(Comm|Win)_set_info`,
	// These are of use only with a call that is recorded as unsupported.
	`Pready.*|Parrived|Session_finalize|(Open|Close)_port|(Publish|Unpublish|Lookup)_name`,
}, "|") + `)$`)

var prototype = regexp.MustCompile(`\b(?:int|double|MPI_\w+)\s+MPI_([A-Z][a-z_0-9]+)\s*\(([^()]*)\)`)

func TestTheTableAgreesWithMPIsHeader(t *testing.T) {
	for _, name := range []string{"openmpi", "mpich"} {
		t.Run(name, func(t *testing.T) {
			compile := func(source string, flag string) string {
				command := exec.Command(tracetest.Tool(t, "mpicc."+name), flag, "-x", "c", "-")
				command.Stdin = strings.NewReader("#include <mpi.h>\n" + source)
				output, err := command.CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				return string(output)
			}
			prototypes := prototype.FindAllStringSubmatch(compile("", "-E"), -1)
			if len(prototypes) < 400 {
				t.Fatalf("only %d functions were found", len(prototypes))
			}
			var assertions strings.Builder
			for _, p := range prototypes {
				assertions.WriteString(checkPrototype(t, p[1], p[2]))
			}
			compile(assertions.String(), "-fsyntax-only")
		})
	}
}

// checkPrototype returns C that compiles only if the sizes of the parameters are those of the table.
func checkPrototype(t *testing.T, name, declared string) (assertions string) {
	base, large := strings.CutSuffix(name, "_c")
	params := strings.Split(declared, ",")
	if declared == "void" {
		params = nil
	}
	i := slices.IndexFunc(mpi.Functions, func(f mpi.Function) bool { return f.Name == base })
	if i < 0 {
		if !notIntercepted.MatchString(base) {
			t.Errorf("MPI_%s is in no class", name)
		}
		return ""
	}
	f := &mpi.Functions[i]
	if large && !f.HasLargeForm() {
		t.Errorf("MPI_%s has no wrapper", name)
	}
	if f.Class >= mpi.Unsupported {
		const mostLocalParams = 7 // as in LOCAL_WRAPPER
		if len(params) > mpi.MostParams || f.Class == mpi.Local && len(params) > mostLocalParams {
			t.Errorf("MPI_%s has %d parameters", name, len(params))
		}
		return ""
	}
	if len(params) != len(f.Params) {
		t.Errorf("MPI_%s has %d parameters, and %d in the table", name, len(params), len(f.Params))
		return ""
	}
	for i, p := range f.Params {
		theirs, ours := typeOfParam(params[i]), p.CType(large)
		condition := fmt.Sprintf("sizeof(%s) == sizeof(%s)", theirs, ours)
		if strings.HasSuffix(ours, "*") && ours != "void *" {
			condition += fmt.Sprintf(" && sizeof *(%s)0 == sizeof *(%s)0", theirs, ours)
		}
		assertions += fmt.Sprintf("_Static_assert(%s, \"%v of MPI_%s\");\n", condition, p.Role, name)
	}
	return assertions
}

var paramName = regexp.MustCompile(`\w+\s*(\[\s*\d*\])*\s*$`)

func typeOfParam(declared string) string {
	cType := paramName.ReplaceAllString(declared, "")
	if strings.Contains(declared, "[") {
		cType += "*"
	}
	return strings.Join(strings.Fields(cType), " ")
}

func TestARoleIsUsedOnceInAFunction(t *testing.T) {
	for _, f := range mpi.Functions {
		seen := map[mpi.Role]bool{}
		for _, p := range f.Params {
			if seen[p.Role] && p.Role.Shape() != mpi.Omitted {
				t.Errorf("MPI_%s has %v twice", f.Name, p.Role)
			}
			seen[p.Role] = true
		}
	}
}
