package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/teach"
)

func TestATeacherMarksUntilSheStops(t *testing.T) {
	file := filepath.Join(t.TempDir(), "answers.txt")
	if err := os.WriteFile(file, []byte("metal conducts heat\nit is a glass\nthe soup is hot\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	spec := teach.Spec{References: []string{"metal conducts heat"}, Scale: teach.Scale{High: 2}}
	var out strings.Builder
	err := run(t.Context(), "../../sciedbert/testdata/tiny", spec, file, strings.NewReader("9\n1\n"), &out)
	if said := out.String(); err != nil || !strings.Contains(said, "is not one of 0, 1, 2") ||
		strings.Count(said, "provisional") != 2 {
		t.Errorf("%s%v", said, err)
	}
}
