// Spanmask is a plugin for text. It masks runs of whole words, so that the model
// can't complete "photo ##synth [MASK]" from spelling, or "carbon [MASK]" from one
// neighbour, and has to read the rest of the sentence.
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
