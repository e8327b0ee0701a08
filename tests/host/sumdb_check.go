// Judges checkpoints and proofs with the packages that check Go's own checksum database.
// It reads one claim in JSON after another, and prints "ok" or the error for each.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// The hashes show that the note's tree has the leaf at the index, or else extends the old note's.
type claim struct {
	Key, Note, OldNote string
	Leaf               []byte
	Index              int64
	Hashes             []tlog.Hash
}

func open(signed, key string) (tree tlog.Tree, err error) {
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return
	}
	lines := strings.Split(opened.Text, "\n")
	if tree.N, err = strconv.ParseInt(lines[1], 10, 64); err == nil {
		tree.Hash, err = tlog.ParseHash(lines[2])
	}
	return
}

func check(c claim) error {
	tree, err := open(c.Note, c.Key)
	if err != nil {
		return err
	}
	if c.OldNote == "" {
		return tlog.CheckRecord(c.Hashes, tree.N, tree.Hash, c.Index, tlog.RecordHash(c.Leaf))
	}
	old, err := open(c.OldNote, c.Key)
	if err != nil {
		return err
	}
	return tlog.CheckTree(c.Hashes, tree.N, tree.Hash, old.N, old.Hash)
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var c claim
		if err := input.Decode(&c); err != nil {
			panic(err)
		}
		if err := check(c); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println("ok")
		}
	}
}
