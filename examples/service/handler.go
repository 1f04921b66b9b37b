package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"log"
	"net/http"
	"time"

	"github.com/edscore-go/edscore/sciedbert/score"
)

// The limits on a request, and on how many are served at once.
const (
	maxBytes    = 1 << 20
	maxAnswers  = 100
	timeout     = 30 * time.Second
	maxRequests = 64
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("").Funcs(template.FuncMap{
	"percent": func(p float64) string { return fmt.Sprintf("%.0f%%", 100*p) },
}).Parse(pageSource))

type service struct{ scorer *score.Scorer }

func newHandler(scorer *score.Scorer) http.Handler {
	s, mux := service{scorer}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.HandleFunc("POST /{$}", s.page)
	mux.HandleFunc("POST /score", s.score)
	return http.MaxBytesHandler(limit(mux, maxRequests), maxBytes)
}

// limit turns away requests beyond n at once, and gives each of the others a deadline.
func limit(next http.Handler, n int) http.Handler {
	busy := make(chan struct{}, n)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case busy <- struct{}{}:
			defer func() { <-busy }()
			ctx, cancel := context.WithTimeout(r.Context(), timeout)
			defer cancel()
			next.ServeHTTP(w, r.WithContext(ctx))
		default:
			w.Header().Set("Retry-After", "1")
			http.Error(w, "too many requests at once", http.StatusServiceUnavailable)
		}
	})
}

// score turns [{"Item": …, "Text": …}] into a score for each.
func (s service) score(w http.ResponseWriter, r *http.Request) {
	var answers []score.Answer
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&answers); err != nil {
		refuse(w, err)
		return
	}
	if len(answers) > maxAnswers {
		http.Error(w, fmt.Sprint("send at most ", maxAnswers, " answers"), http.StatusRequestEntityTooLarge)
		return
	}
	scores, err := s.scorer.Score(r.Context(), answers)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(scores); err != nil {
		log.Print(err)
	}
}

func (s service) page(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		refuse(w, err)
		return
	}
	view := struct {
		Items  []score.Item
		Answer score.Answer
		Scores []score.Score
	}{Items: s.scorer.Items(), Answer: score.Answer{Item: r.PostForm.Get("item"), Text: r.PostForm.Get("text")}}
	if r.Method == http.MethodPost {
		var err error
		if view.Scores, err = s.scorer.Score(r.Context(), []score.Answer{view.Answer}); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
	}
	if err := page.Execute(w, view); err != nil {
		log.Print(err)
	}
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.As(err, new(*http.MaxBytesError)) {
		status = http.StatusRequestEntityTooLarge
	}
	http.Error(w, err.Error(), status)
}
