// This program is an edscore plugin. Its objective is in objective.go.
package main

import (
	"log"

	"github.com/edscore-go/edscore/plugins"
)

func main() {
	if err := plugins.Serve(factory); err != nil {
		log.Fatal(err)
	}
}
