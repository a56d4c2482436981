package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rankstep/datatype"
)

func datatypeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "datatype TYPE",
		Short: "Decode a type id, name or expression",
		Long: `Decode an MPI datatype: its size, bounds, elements and layout.

TYPE is a trace's type id, an MPI name, or an expression made of these, where T is a type:

    contiguous(n,T)                  indexed([lengths],[disps],T)
    vector(n,length,stride,T)        hindexed([lengths],[bytedisps],T)
    hvector(n,length,bytestride,T)   indexed_block(length,[disps],T)
    resized(lb,extent,T)             struct([lengths],[bytedisps],[T,...])
    dup(T)                           subarray([sizes],[subsizes],[starts],c|fortran,T)`,
		Example: `  rankstep datatype 11 --count 5
  rankstep datatype 'vector(3,2,4,int)' --bytes 28`,
		Args:              oneArgument("a TYPE, such as 1, MPI_INT or 'vector(3,2,4,int)'"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := command.Flags()
	received := flags.Int64("bytes", 0, "show what a message of `N` bytes fills, with get_count and get_elements")
	count := flags.Int64("count", 0, "show `N` copies, and how each SimGrid release writes them")
	asJSON := jsonFlag(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		query := datatype.Query{Type: args[0]}
		if flags.Changed("bytes") {
			query.Received = (*datatype.Bytes)(received)
		}
		if flags.Changed("count") {
			query.Count = count
		}
		description, err := datatype.Describe(query)
		if err != nil {
			return withCaret(err)
		}
		if *asJSON {
			return printJSON(description)
		}
		return printText(description.Text(terminalWidth(os.Stdout)))
	}
	return command
}

// withCaret adds to a mistake in a type expression the lines that point at it.
func withCaret(err error) error {
	if mistake, ok := errors.AsType[*datatype.SyntaxError](err); ok {
		return fmt.Errorf("%w\n  %s", err, strings.ReplaceAll(mistake.Caret(), "\n", "\n  "))
	}
	return err
}
