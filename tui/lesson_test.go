package tui

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/lesson"
	"rankstep/tui/screentest"
)

func lessonRig(t *testing.T, width, height int, l *lesson.Lesson) *rig {
	a, err := newLearningApp(t.Context(), Options{Open: openSession}, l)
	if err != nil {
		t.Fatal(err)
	}
	return newRig(t, width, height, a)
}

func builtinRig(t *testing.T, name string) *rig {
	l, err := lesson.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return lessonRig(t, 80, 24, l)
}

// pane is nil if no lesson shows.
func (r *rig) pane() *lessonPane {
	if d, open := r.app.page.(*debugger); open {
		return d.lesson
	}
	return nil
}

var (
	instructionRow = regexp.MustCompile(`(?m)^│ ▶ (.*?) *│$`)
	toldToPress    = regexp.MustCompile(`Press (\S+)`)
	toldToType     = regexp.MustCompile(`^Type (:.*) and press enter`)
)

// obey does what the screen says, and answers a question with the given reply. It returns the instruction.
func (r *rig) obey(reply func(*lesson.Figure) string) string {
	r.Helper()
	row := instructionRow.FindStringSubmatch(r.text())
	if row == nil {
		r.Fatalf("there is no instruction:\n%s", r.text())
	}
	told := row[1]
	if strings.HasPrefix(told, "Type your answer") {
		r.press(reply(r.pane().player.Page().Answer), "enter")
	} else if strings.HasPrefix(told, "Choose with one key") {
		r.press(reply(r.pane().player.Page().Answer))
	} else if command := toldToType.FindStringSubmatch(told); command != nil {
		r.press(command[1], "enter")
	} else if key := toldToPress.FindStringSubmatch(told); key != nil {
		r.press(strings.NewReplacer("space", " ", "←", "left", "→", "right").Replace(key[1]))
	} else {
		r.Fatalf("%q cannot be followed", told)
	}
	return told
}

func rightReply(answer *lesson.Figure) string { return answer.Text }

func wrongReply(answer *lesson.Figure) string {
	if strings.Contains(answer.Form, " or ") {
		words := strings.Fields(strings.ReplaceAll(answer.Form, ",", ""))
		if words[0] == answer.Text {
			return words[len(words)-1]
		}
		return words[0]
	}
	return "987654"
}

// take follows a lesson's instructions until it is left, and calls look before each.
func (r *rig) take(reply func(*lesson.Figure) string, look func(*lessonPane)) (lastInstruction string) {
	r.Helper()
	player := r.pane().player
	for presses := 0; r.pane() != nil && r.pane().player == player; presses++ {
		r.settle()
		look(r.pane())
		lastInstruction = r.obey(reply)
		if strings.Contains(lastInstruction, "left the page") || presses > 500 {
			r.Fatalf("the instructions lead nowhere:\n%s", r.text())
		}
	}
	return lastInstruction
}

func TestTheCourseCanBeTakenByItsInstructions(t *testing.T) {
	r := startRig(t, 80, 24, Options{})
	r.expect("learn…")
	r.press("end", "up", "enter", "enter")
	for _, b := range lesson.Course() {
		r.expect(fmt.Sprintf("Lesson %d:", b.Number))
		player, seen := r.pane().player, map[int]bool{}
		last := r.take(rightReply, func(p *lessonPane) { seen[p.player.At] = true })
		_, questions := player.Score()
		if questions < 2 || !strings.Contains(last, fmt.Sprintf("%d of %[1]d", questions)) ||
			len(seen) != len(player.Pages) {
			t.Errorf("lesson %d showed %d of %d pages and ended with %q", b.Number, len(seen), len(player.Pages), last)
		}
	}
	r.expect("Trace file or folder")
	r.press("example:ring", "enter")
	r.settle()
	r.expect("example:ring", "step 0/")
}

// With -v, this prints every page.
func TestEveryPageFitsASmallScreen(t *testing.T) {
	for _, b := range lesson.Course() {
		t.Run(b.Name, func(t *testing.T) {
			r := builtinRig(t, strconv.Itoa(b.Number))
			last := r.take(wrongReply, func(p *lessonPane) {
				screen := r.text()
				t.Log("\n" + screen)
				rows := strings.Split(screen, "\n")
				top, bottom := -1, -1
				for y, row := range rows {
					if top < 0 && instructionRow.MatchString(row) {
						top = y + 1
					} else if strings.HasPrefix(row, "╰") {
						bottom = y
					}
				}
				if p.unread > 0 || strings.Contains(rows[top-1], "…") {
					t.Errorf("page %d, %q, is too long", p.player.At+1, p.player.Page().Heading)
				}
				// A what-if and a long message each take a row from the view.
				if height := bottom - top + 1; len(rows) != 24 || height < usefulRows-2 {
					t.Errorf("page %d leaves the view %d of %d rows", p.player.At+1, height, len(rows))
				}
			})
			if !strings.Contains(last, "You predicted 0 of") {
				t.Errorf("wrong answers ended with %q", last)
			}
		})
	}
}

func TestTheScreenKeepsTheAnswersBack(t *testing.T) {
	for name, secret := range map[string]string{
		"protocols": "unsafe buffering", "matching": "wildcard race", "datatypes": "truncation at",
		"vectors": "mismatch", "deadlock": "No rank can go on",
	} {
		r := builtinRig(t, name)
		r.take(rightReply, func(p *lessonPane) {
			if p.player.Asking() {
				r.expectNo(secret)
			} else if p.player.OnLastPage() {
				r.expect(secret)
			}
		})
	}
}

func TestALongPartOfWhyGoesOnUnderItsColumn(t *testing.T) {
	r := builtinRig(t, "messages")
	r.press(":until 7", "enter", "w")
	r.expect("transfer")
	column := func(text string) int {
		before, _, _ := strings.Cut(r.text(), text)
		return len([]rune(before[strings.LastIndex(before, "\n"):]))
	}
	if column("(1,000,000") != column("0.940694)") {
		t.Errorf("the factor is not under its formula:\n%s", r.text())
	}
}

func TestAStudentWhoWandersOffIsLedBack(t *testing.T) {
	r := builtinRig(t, "clocks")
	r.press("n", "right")
	r.expect("Press n (step).") // looking around is no wandering
	r.press(":break compute", "enter", "G", "4")
	r.expect("Press x to get back")
	r.press("x")
	r.expect("step 0/", "Ranks", "Press n (step) twice.")
	r.press(":goto 2", "enter") // any way to the goal will do
	r.expect("page 2 of")
	r.press("backspace")
	r.expect("page 1 of", "step 0/")
	r.press(" ") // nor must the moves be made at all
	r.expect("page 2 of", "step 2/")
	r.press("L")
	r.expect("▸ 2 Clocks and compute")
}

func TestLookingAtTheTracesAsToldIsNoWandering(t *testing.T) {
	r := builtinRig(t, "deadlock")
	for !r.shows("Mend it") {
		r.obey(rightReply)
	}
	r.press("right", "right", "3", "enter")
	r.expect("✓ Right: 3.", "Press 3 (findings view).")
	r.press("3")
	r.expect("What you have learned", "ranks 1-3 wait for each other")
}

func TestEveryReplyLeadsOn(t *testing.T) {
	for reply, verdict := range map[string]string{"2000us": "✓ Right: 2 ms.", "3": "You said 3; the replay says 2 ms.",
		" ": "The answer is 2 ms."} {
		r := builtinRig(t, "clocks")
		r.press("n", "n", "soon", "enter")
		r.expect("give a time, such as", "step 2/")
		r.press("esc", reply, "enter")
		r.expect(verdict, "each Mflop is a millisecond", "Press n (step).")
	}
}

func TestOneKeyAnswersAQuestionWithChoices(t *testing.T) {
	r := builtinRig(t, "derived")
	r.expect("MPI_Type_vector(4, 1, 6, MPI_DOUBLE, &col);")
	r.press("32", "enter", " ", "e")
	r.expect("b) 19 doubles", "the choices are a, b or c")
	r.press("c")
	r.expect("✗ Not c, but b) 19 doubles.", "That is the whole grid.", "step 0/")
	r.expectNo("That is its size")
}

func TestSteppingAheadDoesNotSkipTheExplanation(t *testing.T) {
	r := builtinRig(t, "clocks")
	r.press("n", "n", ":step", "enter", "2", "enter")
	r.expect("page 2 of", "✓ Right", "Press space to go on.")
}

func TestALongPageIsReadInParts(t *testing.T) {
	l, err := lesson.Read(t.Context(), "long.txt",
		strings.NewReader("# Mine\n## Trace\n0 init\n## Long\n"+strings.Repeat("Some words.\n", 60)+"The end."))
	if err != nil {
		t.Fatal(err)
	}
	r := lessonRig(t, 80, 24, l)
	r.expect("Mine: Long", "Press space to read on.")
	r.expectNo("The end.")
	r.press(" ")
	r.expect("The end.")
	r.press("e")
	r.expect("✗") // and no editor
	r.press(" ")
	r.expect("▸ 1 What a trace is")
}

func TestLessonsSurviveAnyKeysAtAnySize(t *testing.T) {
	keys := strings.Split(" | | | | |backspace|x|enter|enter|esc|esc|"+
		"n|p|c|g|w|m|f|]|z|tab|left|down|1|2|3|4|5|6|?|b|U", "|")
	for _, b := range lesson.Course() {
		random := rand.New(rand.NewPCG(uint64(b.Number), 0))
		r := builtinRig(t, b.Name)
		for i := 0; i < 200 && r.pane() != nil; i++ {
			if i%20 == 0 {
				r.send(tea.WindowSizeMsg{Width: 1 + random.IntN(200), Height: 1 + random.IntN(60)})
			}
			r.press(keys[random.IntN(len(keys))])
		}
		r.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		if r.pane() != nil {
			r.press("esc", "x")
			r.take(rightReply, func(*lessonPane) {})
		}
	}
}

func TestALessonInATerminal(t *testing.T) {
	s := screentest.Start(t, rankstep(t, "learn", "2"), 80, 24)
	s.Expect("Lesson 2", "Press n (step) twice.")
	s.Press("nn2 ms\r")
	s.Expect("Right: 2")
	s.Press("Lo")
	s.Expect("Hunt a deadlock", "Trace file or folder")
	s.Press("example:ring\r")
	s.Expect("step 0/", "4 ranks")
}
