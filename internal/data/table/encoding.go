package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoded gives the file's text as UTF-8.
func (f *File) decoded(d dialect) io.Reader {
	var in io.Reader = f.in
	if d.charset != encoding.Nop && !f.startsWith("\ufeff") {
		in = &utf8Refuser{in: f.in, encoding: d.Encoding}
	}
	return transform.NewReader(in, unicode.BOMOverride(d.charset.NewDecoder()))
}

var errUTF8 = errors.New("the text is UTF-8")

// utf8Refuser refuses UTF-8 that is about to be read in another encoding, which would accept it and garble it.
// A model keeps the encoding of the files that it was trained on, and later files may not share that.
type utf8Refuser struct {
	in       *bufio.Reader
	encoding string
	// checked is set after the first byte that isn't ASCII, which decides the matter.
	checked bool
}

func (u *utf8Refuser) Read(p []byte) (int, error) {
	if u.checked {
		return u.in.Read(p)
	}
	if _, err := u.in.Peek(1); err != nil {
		return 0, err
	}
	text, _ := u.in.Peek(min(len(p), u.in.Buffered()))
	asciiBytes := slices.IndexFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
	switch {
	case asciiBytes < 0:
		return u.in.Read(p[:len(text)])
	case asciiBytes > 0:
		return u.in.Read(p[:asciiBytes])
	}
	u.checked = true
	_, _ = u.in.Peek(2) // so that it is judged by more than one byte
	text, _ = u.in.Peek(u.in.Buffered())
	if beginsUTF8(text) {
		return 0, fmt.Errorf("%w, and data.encoding: %s would garble it; set data.encoding: utf-8 for this file, "+
			"as with --set data.encoding=utf-8", errUTF8, u.encoding)
	}
	return u.in.Read(p)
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
