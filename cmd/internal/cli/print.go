package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rankstep/cmd/internal/output"
	"rankstep/trace/wording"
)

func printText(text string) error { return output.Print(output.Text(text)) }

func printJSON(value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return printText(wording.PrintableJSON(encoded.String()))
}

func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print the result as JSON")
}

// tell writes a message to standard error. It may quote a file's name or text, which must not
// control the terminal.
func tell(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = wording.Printable(line)
	}
	fmt.Fprintln(os.Stderr, "rankstep:", strings.Join(lines, "\n"))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// canRedraw reports whether the file is a terminal that moves its cursor when told to.
func canRedraw(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func terminalWidth(file *os.File) int {
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
