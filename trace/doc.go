// Package trace reads and writes SimGrid's time-independent MPI traces.
//
// [Load] finds a trace's files, works out its dialect, and decodes every line into an
// [Action], which has one form whatever the dialect. Where the recording lost
// information, the reader infers it and lists an [Assumption]. Where SimGrid itself would
// misread the text, it lists a [Quirk]. A [Trace] keeps twelve bytes for each action, and
// reads the original text back from the files on demand. A [Writer] turns it into text again.
//
// # How a file becomes actions
//
// The source files are named after these stages, which load.go drives.
//
//  1. file*.go: the arguments lead, through an index or a folder, to files of lines. One
//     that is compressed or is not UTF-8 is unpacked into a temporary file.
//  2. lex*.go: several goroutines read the files in blocks, and turn each line into a rank
//     and a 64-bit word. Common and repeated lines take a short cut past the parser.
//  3. parse*.go: the parser lays the fields of an action, from the table in syntax.go, over
//     the line. It allows for the fields that old releases add or drop.
//  4. store*.go: the words are added to their ranks in the order of the files. An action
//     that does not fit in a word goes to a pool.
//  5. reading*.go: stage 3 needs choices that only the whole trace can settle, such as the
//     dialect and the number of ranks. They make up a reading. The first is a guess; if the
//     lines call for another, stages 2 to 4 run again.
//  6. infer*.go: passes over the stored actions restore what only other lines can tell:
//     special peers, the request that a wait names, and the tags of a sendRecv.
//
// The way back is write*.go. Actions are put into words for people by summary.go and fields.go.
package trace
