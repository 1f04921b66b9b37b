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

// errWindow ends a fork that stops short of the end of the file.
var errWindow = errors.New("end of the look-ahead")

// lines splits text at LF, CRLF and CR.
type lines struct {
	file    *File
	in      io.Reader
	buf     []byte // read but not yet split
	err     error  // what follows buf
	afterCR bool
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
	for l := f.lines(d); text.Len() <= maxDocument; {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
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
		l.checked, l.buf = l.checked[end+1:], l.buf[end+1:]
		l.number++
		return line, nil
	}
	for searched, fills := 0, 0; ; fills++ {
		l.finishCRLF()
		if end := lineEnd(l.buf[searched:]); end >= 0 {
			line, err := l.take(searched+end, l.buf[searched+end])
			if fills > 0 {
				l.checkAhead()
			}
			return line, err
		}
		switch searched = len(l.buf); {
		case searched > maxRow:
			return "", l.errorf(l.number+1, "the line is over the limit of %d MiB for a row", maxRow>>20)
		case l.err == nil:
			l.fill()
		case errors.Is(l.err, io.EOF) && searched > 0:
			return l.take(searched, '\n')
		case errors.Is(l.err, io.EOF), errors.Is(l.err, errWindow):
			return "", l.err
		default:
			return "", l.file.readError(l.err)
		}
	}
}

// finishCRLF passes over the LF of a line that ended in CR.
func (l *lines) finishCRLF() {
	if l.afterCR && len(l.buf) > 0 {
		l.buf, l.afterCR = bytes.TrimPrefix(l.buf, []byte("\n")), false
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
	for start := 0; start < len(text); start += 256 {
		stretch := text[start:min(start+256, len(text))]
		lf := bytes.IndexByte(stretch, '\n')
		if lf >= 0 {
			stretch = stretch[:lf]
		}
		if cr := bytes.IndexByte(stretch, '\r'); cr >= 0 {
			return start + cr
		} else if lf >= 0 {
			return start + lf
		}
	}
	return -1
}

// take returns the n bytes before the byte end.
func (l *lines) take(n int, end byte) (string, error) {
	line := l.buf[:n]
	l.buf, l.afterCR = l.buf[min(n+1, len(l.buf)):], end == '\r'
	l.number++
	zero := bytes.IndexByte(line, 0)
	switch {
	case zero == 0, zero > 0 && l.number == 1:
		return "", l.errorf(l.number, "zero bytes, so the file is damaged or isn't UTF-8 text; if it is UTF-16, set data.encoding: utf-16le")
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
	fork.parent, fork.window = l, size
	return &fork
}

// fillFork relies on a fork's unsplit bytes being the last of its parent's.
func (l *lines) fillFork() {
	if len(l.parent.buf) >= l.window {
		l.err = errWindow
		return
	}
	start := len(l.parent.buf) - len(l.buf)
	l.parent.fill()
	l.buf, l.err = l.parent.buf[start:], l.parent.err
}
