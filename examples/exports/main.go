// Command exports writes the made-up files that the tutorials start from. They are as untidy as real exports.
// No real person's work is in them.
//
//	go run ./examples/exports ~/edscore-tutorial
package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: exports FOLDER")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	quiz, err := quizTables()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, t := range append(quiz, practiceTables()...) {
		if err := t.save(dir); err != nil {
			return err
		}
		fmt.Println("Wrote", t.name)
	}
	return nil
}

// A table is a CSV file to be written.
type table struct {
	name string
	rows [][]string
}

func (t *table) add(cells ...string) {
	t.rows = append(t.rows, cells)
}

// save writes the table as Excel does, with a byte-order mark and Windows line ends.
func (t *table) save(dir string) error {
	content := bytes.NewBufferString("\uFEFF")
	writer := csv.NewWriter(content)
	writer.UseCRLF = true
	if err := writer.WriteAll(t.rows); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, t.name), content.Bytes(), 0o666)
}
