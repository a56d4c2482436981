package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/whatif"
	"rankstep/trace/tracetest"
)

func TestReferenceIsCurrent(t *testing.T) {
	page := template.Must(template.New("commands.md.tmpl").Funcs(template.FuncMap{
		"cell":     strings.NewReplacer("|", `\|`).Replace,
		"sentence": func(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." },
	}).ParseFiles("testdata/commands.md.tmpl"))
	var want strings.Builder
	if err := page.Execute(&want, map[string]any{"Commands": command.Table, "Fields": condition.Fields,
		"Switches": whatif.Switches}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(tracetest.Root(t), "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if diff := cmp.Diff(want.String(), string(got)); diff != "" {
		t.Errorf("docs/commands.md is stale; run go test ./replay/debug/command -update\n%s", diff)
	}
}

func TestTableHasNoClash(t *testing.T) {
	names, keys := map[string]bool{}, map[string]bool{}
	for _, c := range command.Table {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if names[name] {
				t.Errorf("two commands are called %s", name)
			}
			names[name] = true
		}
		for _, k := range c.Keys {
			if keys[k.Key] || strings.Fields(k.Line)[0] != c.Name {
				t.Errorf("key %s of %s is taken, or runs another command", k.Key, c.Name)
			}
			keys[k.Key] = true
		}
	}
	for key, want := range map[string]string{
		"n": "step", "p": "back", "N": "next", "P": "prev", "c": "continue", "C": "reverse-continue",
		"g": "goto start", "G": "goto end", "f": "finding", "b": "break", "?": "help", "q": "quit",
	} {
		if got, _ := command.LineForKey(key); got != want {
			t.Errorf("key %s runs %q, want %q", key, got, want)
		}
	}
}
