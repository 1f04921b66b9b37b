package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/message"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/tabular"
)

// An upload is a form with files. Those are kept in a private folder for as long as the request lasts,
// so that they are read exactly as the commands read them.
type upload struct {
	x      *exchange
	dir    string
	fields url.Values
	// files has the paths of the files in each field.
	files map[string][]string
}

// mostParts is the most files and fields in a form.
const mostParts = 100

// An uploadRoute is a handler that takes a form, with the names of the form's fields.
type uploadRoute struct {
	handle        func(*exchange, *upload) error
	files, fields []string
}

// withUpload receives a form. Its first field of files must not be empty.
func (s *Server) withUpload(route uploadRoute) handler {
	return func(x *exchange) error {
		disk := account{budget: s.disk}
		defer disk.close()
		if len(s.uploads) == cap(s.uploads) { // It would probably be refused once it had arrived.
			return s.uploads.refusal("files")
		}
		body, err := x.limitBody(s.config.Limits.FileBytes, &disk, 1)
		if err != nil {
			return err
		}
		dir, err := os.MkdirTemp("", "edscore-upload-")
		if err != nil {
			return err
		}
		s.uploadDirs.Store(dir, nil)
		defer s.uploadDirs.Delete(dir)
		defer os.RemoveAll(dir)
		u := &upload{x: x, dir: dir, fields: url.Values{}, files: map[string][]string{}}
		if err := cmp.Or(u.receive(body, route), body.Close()); err != nil {
			return err
		}
		if err := s.uploads.acquire("files"); err != nil {
			return err
		}
		defer s.uploads.release()
		// A reader holds the rows that it has looked ahead at, each cell with its header.
		const lookAhead, cellCopies = 16 << 20, 8
		if err := x.memory.take(cellCopies * min(disk.used, lookAhead)); err != nil {
			return err
		}
		return route.handle(x, u)
	}
}

func (u *upload) receive(body io.ReadCloser, route uploadRoute) error {
	noFile := badRequest.because("send a file as multipart/form-data, as curl does with -F %s=@PATH", route.files[0])
	request := *u.x.request
	request.Body = body
	parts, err := request.MultipartReader()
	if err != nil {
		return noFile
	}
	for number := range mostParts + 1 {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(u.files[route.files[0]]) == 0:
			return noFile
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return bodyProblem(err)
		}
		if err := u.add(part, number, route); err != nil {
			return err
		}
	}
	return badRequest.because("the form has more than %d parts; send many files as one archive", mostParts)
}

func (u *upload) add(part *multipart.Part, number int, route uploadRoute) error {
	field := part.FormName()
	switch {
	case slices.Contains(route.fields, field):
		return u.addField(field, part)
	case !slices.Contains(route.files, field):
		known := strings.Join(slices.Concat(route.files, route.fields), ", ")
		return badRequest.because("the form has the field %.40q, and this route takes %s", field, known)
	}
	// Each file has a folder, so that it keeps its name. That tells its format, and for EdNet its student.
	dir := filepath.Join(u.dir, strconv.Itoa(number))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, localName(part.FileName()))
	u.files[field] = append(u.files[field], path)
	err := store(path, part)
	// The log gets the error, and the file's name may be a student's.
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("storing an uploaded file: %w", failed.Err)
	}
	if err != nil {
		return bodyProblem(err)
	}
	return nil
}

func store(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

func (u *upload) addField(field string, content io.Reader) error {
	const longest = 64 << 10
	text, err := io.ReadAll(io.LimitReader(content, longest+1))
	switch {
	case err != nil:
		return bodyProblem(err)
	case len(text) > longest:
		return tooManyBytes.because("the field %s is over the limit of %d bytes", field, longest)
	}
	u.fields.Add(field, string(text))
	return u.x.memory.take(int64(len(text)))
}

// localName returns a file's name if it is one that a folder can hold, and otherwise another with its extension.
func localName(name string) string {
	const longest = 200
	usable := func(name string) bool {
		_, err := filepath.Localize(name)
		return err == nil && name != "." && filepath.Base(name) == name && len(name) <= longest
	}
	for _, candidate := range []string{name, "file" + filepath.Ext(name)} {
		if usable(candidate) {
			return candidate
		}
	}
	return "file"
}

// mapping returns the model's way of reading files, changed by the form's fields set and settings. The model may be
// nil.
func (u *upload) mapping(m *model) (data input.Data, err error) {
	switch {
	case m == nil:
	case m.Kind == serving.KindLogs:
		data, err = u.logMapping(logs.ServiceOf(m.predictor).Model())
	default:
		data, err = tabular.MappingFor(
			u.x.context(),
			answers.ServiceOf(m.scorer).Model(),
			u.files["file"],
			u.fields["set"],
		)
	}
	if err == nil && u.fields.Has("settings") {
		var tables map[string]input.Data
		if err = json.Unmarshal([]byte(u.fields.Get("settings")), &tables); err == nil {
			data, err = data.WithOwn(tables)
		}
	}
	if err != nil {
		return input.Data{}, badRequest.because("%v", err)
	}
	if len(data.Paths()) > 0 {
		return input.Data{}, badRequest.because("set can't name a path; send the file in the form")
	}
	return data, nil
}

func (u *upload) logMapping(m *logs.Model) (input.Data, error) {
	stored := m.MainInput()
	if name := u.fields.Get("outcome"); name != "" {
		outcome, err := m.Find(name)
		if err != nil {
			return input.Data{}, err
		}
		stored = m.InputFor(outcome.Provenance)
	}
	return input.ParseMapping(stored, u.fields["set"])
}

// shown returns some warnings as the client is to read them. The list is never nil.
func (u *upload) shown(warnings []message.Message) []string {
	return orEmpty(lists.Map(warnings, func(warning message.Message) string { return u.withoutFolders(warning.Full) }))
}

// flag reads a field that is true, false or absent.
func (u *upload) flag(field string) (bool, error) {
	if !u.fields.Has(field) {
		return false, nil
	}
	set, err := strconv.ParseBool(u.fields.Get(field))
	if err != nil {
		return false, badRequest.because("%s is %.40q, not true or false", field, u.fields.Get(field))
	}
	return set, nil
}

// clientError makes an error in reading the files the client's fault, unless it already has a cause.
func (u *upload) clientError(err error) error {
	if p, hasCause := errors.AsType[*problem](err); hasCause {
		return p
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return badFile.because("%s", u.withoutFolders(err.Error()))
}

// withoutFolders leaves of each path in a message only the name that the client gave.
func (u *upload) withoutFolders(text string) string {
	folders := regexp.MustCompile(regexp.QuoteMeta(u.dir) + `[/\\](\d+[/\\])?`)
	return folders.ReplaceAllString(text, "")
}
