package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrEncoding is in the error for text that is read as UTF-8 and isn't.
var ErrEncoding = errors.New("the text isn't UTF-8; save the file as UTF-8, or name its encoding, " +
	"such as data.encoding: windows-1252")

// errEndOfLookAhead ends a fork that stops short of the end of the file.
var errEndOfLookAhead = errors.New("end of the look-ahead")

// lines splits text at LF, CRLF and CR.
type lines struct {
	file    *File
	in      io.Reader
	buf     []byte // read but not yet split
	err     error  // what follows buf
	afterCR bool   // the last line ended in CR, which an LF may follow
	// checked is a copy of the start of buf: whole lines that end in LF or CRLF, and have nothing to refuse or mend.
	checked string
	pending []string // lines that were put back
	number  int      // of the line last returned
	// A fork reads through its parent, until that holds window bytes.
	parent *lines
	window int
}

func (f *File) lines(d dialect) *lines { return &lines{file: f, in: f.decoded(d)} }

// Text reads the whole file as a document, with LF line ends.
func (f *File) Text(o Options) (string, error) {
	d, err := o.parse()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	l := f.lines(d)
	for text.Len() <= maxDocument {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		}
		if err != nil {
			return "", err
		}
		text.WriteString(line)
		text.WriteByte('\n')
	}
	return "", fmt.Errorf("%s: over the limit of %d MiB for a document; split it", f.Name, maxDocument>>20)
}

func (l *lines) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", l.file.Name, line, fmt.Sprintf(format, args...))
}

func (l *lines) next() (string, error) {
	if len(l.pending) > 0 {
		line := l.pending[0]
		l.pending = l.pending[1:]
		l.number++
		return line, nil
	}
	if end := strings.IndexByte(l.checked, '\n'); end >= 0 {
		line := strings.TrimSuffix(l.checked[:end], "\r")
		l.checked = l.checked[end+1:]
		l.buf = l.buf[end+1:]
		l.number++
		return line, nil
	}
	return l.nextUnchecked()
}

// nextUnchecked finds the next line in buf, and reads more until that holds a whole one.
func (l *lines) nextUnchecked() (string, error) {
	searched := 0
	filled := false
	for {
		l.finishCRLF()
		if end := lineEnd(l.buf[searched:]); end >= 0 {
			line, err := l.take(searched+end, l.buf[searched+end])
			if filled {
				l.checkAhead()
			}
			return line, err
		}
		searched = len(l.buf)
		switch {
		case searched > maxRow:
			return "", l.errorf(l.number+1, "the line is over the limit of %d MiB for a row", maxRow>>20)
		case l.err == nil:
			l.fill()
			filled = true
		case errors.Is(l.err, io.EOF) && searched > 0:
			return l.take(searched, '\n')
		case errors.Is(l.err, io.EOF), errors.Is(l.err, errEndOfLookAhead):
			return "", l.err
		default:
			return "", l.file.readError(l.err)
		}
	}
}

// finishCRLF passes over the LF of a line that ended in CR.
func (l *lines) finishCRLF() {
	if l.afterCR && len(l.buf) > 0 {
		l.buf = bytes.TrimPrefix(l.buf, []byte("\n"))
		l.afterCR = false
	}
}

// checkAhead checks and copies all the lines that were just read at once, which is quicker than one by one.
func (l *lines) checkAhead() {
	l.finishCRLF()
	whole := l.buf[:bytes.LastIndexByte(l.buf, '\n')+1]
	returns := bytes.Count(whole, []byte("\r"))
	loneReturn := returns > 0 && returns > bytes.Count(whole, []byte("\r\n"))
	if utf8.Valid(whole) && bytes.IndexByte(whole, 0) < 0 && !loneReturn {
		l.checked = string(whole)
	}
}

// lineEnd finds the first LF or CR. It looks in short stretches, since a file may have only one of the two.
func lineEnd(text []byte) int {
	const size = 256
	for start := 0; start < len(text); start += size {
		stretch := text[start:min(start+size, len(text))]
		lf := bytes.IndexByte(stretch, '\n')
		if lf >= 0 {
			stretch = stretch[:lf]
		}
		if cr := bytes.IndexByte(stretch, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return -1
}

// take removes a line of n bytes from buf, and checks it. end is the byte that ended it.
func (l *lines) take(n int, end byte) (string, error) {
	line := l.buf[:n]
	l.buf = l.buf[min(n+1, len(l.buf)):]
	l.afterCR = end == '\r'
	l.number++
	zero := bytes.IndexByte(line, 0)
	switch {
	case zero == 0, zero > 0 && l.number == 1:
		return "", l.errorf(l.number, "zero bytes, so the file is damaged or isn't UTF-8 text; "+
			"if it is UTF-16, set data.encoding: utf-16le")
	case !utf8.Valid(line):
		return "", fmt.Errorf("%s:%d: %w", l.file.Name, l.number, ErrEncoding)
	case zero > 0: // padding from a database, or pasted by a student
		return strings.ReplaceAll(string(line), "\x00", ""), nil
	}
	return string(line), nil
}

func (l *lines) fill() {
	if l.parent != nil {
		l.fillFork()
		return
	}
	if cap(l.buf)-len(l.buf) < 4096 {
		l.buf = slices.Grow(slices.Clip(l.buf), max(32<<10, len(l.buf)))
	}
	var n int
	n, l.err = l.in.Read(l.buf[len(l.buf):cap(l.buf)])
	l.buf = l.buf[:len(l.buf)+n]
}

// putBack makes the lines that were read last the next ones again.
func (l *lines) putBack(lines ...string) {
	l.pending = slices.Concat(lines, l.pending)
	l.number -= len(lines)
}

// fork gives a reader of about the next size bytes that leaves l where it is.
func (l *lines) fork(size int) *lines {
	fork := *l
	fork.parent = l
	fork.window = size
	return &fork
}

// fillFork relies on a fork's unsplit bytes being the last of its parent's.
func (l *lines) fillFork() {
	if len(l.parent.buf) >= l.window {
		l.err = errEndOfLookAhead
		return
	}
	start := len(l.parent.buf) - len(l.buf)
	l.parent.fill()
	l.buf = l.parent.buf[start:]
	l.err = l.parent.err
}
