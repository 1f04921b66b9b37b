package server

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// A Source is a model's folder, and the name under which it is served.
type Source struct {
	Name, Dir string
}

// A name needs no escaping in a URL or a header.
var (
	validName  = regexp.MustCompile(`^[\w.-]+$`)
	notInNames = regexp.MustCompile(`[^\w.-]+`)
)

// ParseSource reads NAME=DIR or DIR. The default name is the folder's own, or for a run's model/ that of the run.
func ParseSource(text string) Source {
	name, dir, named := strings.Cut(text, "=")
	if named && validName.MatchString(name) {
		return Source{Name: name, Dir: dir}
	}
	path := filepath.Clean(text)
	if filepath.Base(path) == "model" {
		path = filepath.Dir(path)
	}
	name = strings.Trim(notInNames.ReplaceAllString(filepath.Base(path), "-"), ".-")
	if name == "" {
		name = "model"
	}
	return Source{Name: name, Dir: text}
}

// checkSources refuses sources that a request couldn't choose among.
func checkSources(sources []Source) error {
	dirs := map[string]string{}
	for _, source := range sources {
		if source.Dir == "" {
			return fmt.Errorf("the model %q has no folder; give it as NAME=DIR", source.Name)
		}
		if other, taken := dirs[source.Name]; taken {
			return fmt.Errorf("%s and %s are both named %q; give each as NAME=DIR", other, source.Dir, source.Name)
		}
		dirs[source.Name] = source.Dir
	}
	return nil
}
