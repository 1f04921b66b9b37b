// Command service shows a model inside a program, through go:embed. For a full server, use edscore serve.
//
//	cp out/demo/answers/model/* examples/service/model/
//	go run ./examples/service
//	curl --data '[{"item": "spoons", "text": "Metal conducts heat."}]' http://127.0.0.1:8080/score
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"

	"github.com/edscore-go/edscore/sciedbert/score"
)

//go:embed model
var files embed.FS

func main() {
	address := flag.String("address", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	model, err := fs.Sub(files, "model")
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := score.OpenFS(model)
	if err != nil {
		log.Fatal("copy a model into the folder model, and build again: ", err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	http.Handle("POST /score", handler(scorer))
	log.Fatal(http.Serve(listener, nil))
}

func handler(scorer *score.Scorer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answers []score.Answer
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&answers); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		scores, err := scorer.Score(r.Context(), answers)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(scores); err != nil {
			log.Print(err)
		}
	}
}
