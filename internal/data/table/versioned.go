package table

import (
	"fmt"
	"os"
	"path/filepath"
)

// versionedTables are the kinds of table whose folders keep the files of deleted and replaced rows.
// Each is listed by the entry that marks its folder.
var versionedTables = map[string]string{
	"_delta_log":                 "a Delta table",
	".hoodie":                    "a Hudi table",
	"metadata/version-hint.text": "an Iceberg table",
}

// refuseVersioned fails if a folder has one of these entries.
func refuseVersioned(folder string, entries ...string) error {
	for _, entry := range entries {
		if kind, ok := versionedTables[entry]; ok {
			return fmt.Errorf("%s: it is %s, whose files also hold rows that were deleted or replaced; "+
				"export its current version as Parquet or CSV", folder, kind)
		}
	}
	return nil
}

// plainFolders remembers the folders that are no part of a versioned table.
type plainFolders map[string]bool

// check refuses a Parquet file that lies anywhere in a versioned table.
func (plain plainFolders) check(file string) error {
	if extension(file) != ".parquet" {
		return nil
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	for folder := filepath.Dir(file); !plain[folder]; folder = filepath.Dir(folder) {
		plain[folder] = true
		for mark := range versionedTables {
			if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
				return refuseVersioned(folder, mark)
			}
		}
	}
	return nil
}
