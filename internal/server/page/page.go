// Package page is the server's page for teachers. It loads nothing from elsewhere, and calls only the server's routes.
package page

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed *.html *.css *.js
var files embed.FS

// policy lets no student's text run as a script, and lets nothing be sent to another site.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// types is used in place of the system's table, in which Windows may have scripts as plain text.
var types = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

// Handler serves the file that the path's wildcard "file" names, or without one the page itself.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := cmp.Or(r.PathValue("file"), "page.html")
		content, err := files.ReadFile(name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
		_, _ = w.Write(content) // a browser that has gone can't be told
	})
}
