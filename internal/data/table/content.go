package table

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// unpackedName drops the extension of a file's compression.
func unpackedName(name string) string {
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".gz") || strings.EqualFold(ext, ".bz2") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (f *File) decompress() error {
	var content io.Reader
	switch {
	case f.startsWith("\x1f\x8b"):
		unzipped, err := gzip.NewReader(f.in)
		if err != nil {
			return f.readError(err)
		}
		content = unzipped
	case f.startsWith("BZh"):
		content = bzip2.NewReader(f.in)
	default:
		return nil
	}
	f.in, f.disk = bufio.NewReader(metered{content, f.budget}), nil
	return nil
}

const (
	saveAsTable = "save it as CSV or Parquet"
	unpackFirst = "unpack it, or pack it as .gz or .zip"
)

// foreignFormats are those that people have and that aren't read, by their first bytes.
var foreignFormats = []struct{ magic, name, advice string }{
	{"\xd0\xcf\x11\xe0", "an old or password-protected Excel file", "save it as .xlsx without a password, or as CSV"},
	{"ARROW1\x00", "a Feather (Arrow) file", saveAsTable},
	{"FEA1\x00", "a Feather file", saveAsTable},
	{"\xff\xff\xff\xff", "an Arrow stream", saveAsTable},
	{"PARE\x15", "an encrypted Parquet file", "save it without encryption"},
	{"Obj\x01", "an Avro file", saveAsTable},
	{"$FL2@", "an SPSS file", saveAsTable},
	{"$FL3@", "an SPSS file", saveAsTable},
	{"<stata_dta>", "a Stata file", saveAsTable},
	{strings.Repeat("\x00", 12) + "\xc2\xea\x81\x60", "a SAS data set", saveAsTable},
	{"X\n\x00\x00\x00", "an R data file", saveAsTable},
	{"RDX3\n", "an R data file", saveAsTable},
	{"SQLite format 3\x00", "an SQLite database", "export the table as CSV"},
	{"%PDF-", "a PDF document", "export the table as CSV"},
	{"\xfd7zXZ\x00", "compressed with xz", unpackFirst},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", unpackFirst},
	{"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpackFirst},
	{"Rar!\x1a\x07", "a RAR archive", unpackFirst},
}

func (f *File) refuseForeign() error {
	for _, format := range foreignFormats {
		if f.startsWith(format.magic) {
			return fmt.Errorf("%s: it is %s, which can't be read; %s", f.Name, format.name, format.advice)
		}
	}
	return nil
}

// decoded gives the file's text as UTF-8.
func (f *File) decoded(d dialect) io.Reader {
	var in io.Reader = f.in
	if d.charset != encoding.Nop && !f.startsWith("\ufeff") {
		in = &notUTF8{in: f.in, encoding: d.Encoding}
	}
	return transform.NewReader(in, unicode.BOMOverride(d.charset.NewDecoder()))
}

var errUTF8 = errors.New("the text is UTF-8")

// notUTF8 refuses UTF-8 that is about to be read in another encoding, which would accept it and garble it.
// A model keeps the encoding of the files that it was trained on, and later files may not share that.
type notUTF8 struct {
	in       *bufio.Reader
	encoding string
	// judged is set once there has been a byte that isn't ASCII.
	judged bool
}

func (n *notUTF8) Read(p []byte) (int, error) {
	if n.judged {
		return n.in.Read(p)
	}
	if _, err := n.in.Peek(1); err != nil {
		return 0, err
	}
	text, _ := n.in.Peek(min(len(p), n.in.Buffered()))
	ascii := slices.IndexFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
	switch {
	case ascii < 0:
		return n.in.Read(p[:len(text)])
	case ascii > 0:
		return n.in.Read(p[:ascii])
	}
	n.judged = true
	_, _ = n.in.Peek(2) // so that it is judged by more than one byte
	text, _ = n.in.Peek(n.in.Buffered())
	if beginsUTF8(text) {
		return 0, fmt.Errorf("%w, and data.encoding: %s would garble it; set data.encoding: utf-8 for this file, "+
			"as with --set data.encoding=utf-8", errUTF8, n.encoding)
	}
	return n.in.Read(p)
}

// beginsUTF8 says whether text has a whole character, and is valid but for one that is cut off at its end.
func beginsUTF8(text []byte) bool {
	for rest := text; len(rest) > 0; {
		if !utf8.FullRune(rest) {
			return len(rest) < len(text)
		}
		c, size := utf8.DecodeRune(rest)
		if c == utf8.RuneError && size == 1 {
			return false
		}
		rest = rest[size:]
	}
	return true
}
