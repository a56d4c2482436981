// Manpages writes rankstep's manual pages and shell completions into a folder, for packaging.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"rankstep/cmd/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777)); err != nil {
		return err
	}
	root := cli.Commands()
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "rankstep", Manual: "rankstep manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "rankstep.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "rankstep.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "rankstep.fish"), true),
	)
}
