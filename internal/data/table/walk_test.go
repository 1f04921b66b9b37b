package table

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func gzipped(content []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write(content))
	must(0, w.Close())
	return b.Bytes()
}

// archives packs pairs of name and content.
func archives(members ...string) (tgz, zipped []byte) {
	var a, b bytes.Buffer
	tw, zw := tar.NewWriter(&a), zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		must(0, tw.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))}))
		must(io.WriteString(io.MultiWriter(tw, must(zw.Create(members[i]))), members[i+1]))
	}
	must(0, tw.Close())
	must(0, zw.Close())
	return gzipped(a.Bytes()), b.Bytes()
}

func TestWalk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data [copy]")
	const content = "id,text\n1,a\n"
	packed := gzipped([]byte(content))
	tgz, zipped := archives("../up.csv", content, "__MACOSX/._up.csv", "x", "m.csv.gz", string(packed))
	bomb := "id,text\n" + strings.Repeat(long(1000)+",\n", 2*freeExpansion/1000)
	tgzBomb, zipBomb := archives("big.csv", bomb)
	for name, data := range map[string][]byte{
		"ok/a.CSV":        []byte(content),
		"ok/sub/b.csv.gz": packed,
		"ok/c.tar.gz":     tgz,
		"ok/d.zip":        zipped,
		"ok/.DS_Store":    nil,
		"ok/~$a.xlsx":     nil,
		"ok/README.txt":   nil,
		"ok/photo.png":    nil,
		"bomb.tgz":        tgzBomb,
		"bomb.zip":        zipBomb,
		"bomb.csv.gz":     gzipped([]byte(bomb)),
		"cut.tgz":         tgz[:len(tgz)-5],
		"cut.csv.gz":      packed[:25],
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	walk := func(paths ...string) (names, skipped []string, err error) {
		for i := range paths {
			paths[i] = filepath.Join(dir, paths[i])
		}
		skipped, err = Walk(context.Background(), paths, func(f *File) error {
			rows, err := rowsOf(f, idText)
			names = append(names, fmt.Sprint(strings.TrimPrefix(f.Name, dir), " ", f.Stem(), " ", len(rows)))
			return err
		})
		return names, skipped, err
	}
	names, skipped, err := walk("ok/**/b.*", "ok")
	check(t, err)
	equal(t, []string{
		"/ok/sub/b.csv.gz b 2", "/ok/a.CSV a 2", "/ok/c.tar.gz/../up.csv up 2", "/ok/c.tar.gz/m.csv.gz m 2",
		"/ok/d.zip/../up.csv up 2", "/ok/d.zip/m.csv.gz m 2",
	}, names)
	equal(t, []string{filepath.Join(dir, "ok/photo.png")}, skipped)
	for path, want := range map[string]string{
		"bomb.tgz":    "expands past the limit",
		"bomb.zip":    "expands past the limit",
		"bomb.csv.gz": "expands past the limit",
		"cut.tgz":     "cut short",
		"cut.csv.gz":  "cut short",
		"absent.csv":  "does not exist",
		"*.tsv":       "no file matches",
	} {
		_, _, err := walk(path)
		refused(t, err, want)
	}
}

// walkFiles saves some files in a new folder, and reads the rows of a path in it.
func walkFiles(t *testing.T, files map[string]string, path string, o Options) (rows [][]string, err error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	_, err = Walk(context.Background(), []string{filepath.Join(dir, path)}, func(f *File) error {
		more, err := rowsOf(f, o)
		rows = append(rows, more...)
		return err
	})
	return rows, err
}

func TestPartitionFolders(t *testing.T) {
	const content = "id,text\n1,a\n"
	files := map[string]string{
		"kept=here/t/item=a%2Fb/year=2024/p.csv":                      content,
		"kept=here/t/item=__HIVE_DEFAULT_PARTITION__/year=2025/p.csv": content,
		"kept=here/t/_temporary/0/item=c/year=2024/p.csv":             content,
	}
	header := []string{"id", "text", "item", "year"}
	for _, path := range []string{"kept=here/t", "kept=here/t/**/*.csv"} {
		want := [][]string{header, {"1", "a", "", "2025"}, header, {"1", "a", "a/b", "2024"}}
		equal(t, want, must(walkFiles(t, files, path, idText)))
	}
}

func TestArchivesAndTablesThatAreNamed(t *testing.T) {
	delta := map[string]string{"t/_delta_log/0.json": "{}", "t/item=a/p.parquet": string(parquetFile(1))}
	for _, path := range []string{"t", "t/item=a", "t/*/*.parquet"} {
		_, err := walkFiles(t, delta, path, idText)
		refused(t, err, "it is a Delta table")
	}
	var locked bytes.Buffer
	w := zip.NewWriter(&locked)
	must(must(w.CreateHeader(&zip.FileHeader{Name: "a.csv", Flags: 1})).Write([]byte("scrambled")))
	check(t, w.Close())
	_, err := walkFiles(t, map[string]string{"a.zip": locked.String()}, "a.zip", idText)
	refused(t, err, "the archive is encrypted")

	packed := must(hex.DecodeString("425a6839314159265359e9ea3886000004598000100004200026200440200031" +
		"064c4101e93430427b9c778bb9229c284874f51c4300")) // from Python's bz2
	rows := must(walkFiles(t, map[string]string{"d/a.csv.bz2": string(packed)}, "d", idText))
	equal(t, [][]string{{"id", "text"}, {"1", "a"}}, rows)
}
