// Command service scores answers over HTTP, with its model inside the program.
//
//	cp out/demo/answers/model/* examples/service/model/
//	go run ./examples/service
//
// It serves a page for teachers at /, and JSON at POST /score.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/edscore-go/edscore/sciedbert/score"
)

//go:embed model
var files embed.FS

func main() {
	address := flag.String("address", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	model, err := fs.Sub(files, "model")
	if err != nil {
		return err
	}
	scorer, err := score.OpenFS(model)
	if err != nil {
		return fmt.Errorf("copy a model into the folder model, and build again: %w", err)
	}
	defer scorer.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("http://%s\n", listener.Addr())
	return serve(ctx, listener, newHandler(scorer))
}

// serve answers until ctx ends, and then finishes the requests in progress.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 2 * timeout, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
	defer cancel()
	return server.Shutdown(ctx)
}
