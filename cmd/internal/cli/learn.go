package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rankstep/tui"
	"rankstep/tui/lesson"
)

func learnCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "learn [LESSON]",
		Short: "Take guided lessons in the debugger",
		Long: `Take guided lessons in the debugger: read a trace, predict its clocks, find a deadlock.

LESSON is the number or name of a built-in lesson, or a lesson file. With none, the lessons are listed.
Without a terminal, a lesson is checked and its pages are listed.`,
		Example: `  rankstep learn
  rankstep learn 3
  rankstep learn 3 --source > mine.txt
  rankstep learn mine.txt`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneArgument("a LESSON, such as 3 or a file")(command, args)
		},
	}
	mouse := command.Flags().Bool("mouse", false, mouseHelp)
	source := command.Flags().Bool("source", false, "print the file of a built-in lesson, to start your own from")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if *source {
			return printLessonSource(args)
		}
		var chosen *lesson.Lesson
		if len(args) > 0 {
			chosen, err = lesson.Open(command.Context(), args[0])
			if err != nil {
				return err
			}
		}
		switch {
		case hasScreen(false):
			// A trace that is opened after the lessons is read with every flag at its default.
			options, err := (&debugger{job: newJob(&cobra.Command{}), mouse: *mouse}).screen()
			if err != nil {
				return err
			}
			ctx := command.Context()
			return withScreen(ctx, func(job tui.JobControl) error { return tui.Learn(ctx, job, options, chosen) })
		case chosen == nil:
			return printText(lessonList())
		}
		return printText(pageList(chosen))
	}
	return command
}

func printLessonSource(args []string) error {
	if len(args) == 0 {
		return usageErrorf("--source needs the number or name of a built-in lesson")
	}
	builtin, err := lesson.Find(args[0])
	if err != nil {
		return err
	}
	return printText(builtin.Source)
}

func lessonList() string {
	var list strings.Builder
	for _, b := range lesson.Course() {
		fmt.Fprintf(&list, "%2d  %-12s%s\n", b.Number, b.Name, b.Title)
	}
	return list.String() + "\nIn a terminal, \"rankstep learn 1\" opens the first.\n"
}

func pageList(l *lesson.Lesson) string {
	var list strings.Builder
	fmt.Fprintln(&list, l.Title)
	for i, page := range l.Pages {
		fmt.Fprintf(&list, "%3d  %s", i+1, page.Heading)
		if page.Answer != nil {
			fmt.Fprintf(&list, " (answer: %s)", page.Answer.Text)
		}
		list.WriteByte('\n')
	}
	return list.String() + "\nThe lesson has no mistakes. Taking it needs a terminal.\n"
}
