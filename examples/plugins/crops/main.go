// Crops is a contrastive plugin for logs. It takes two stretches of each student's
// history, and trains the model to tell which stretches are of one student. What they
// share is what lasts, such as ability and pace, which is what a test score measures.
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
