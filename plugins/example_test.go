package plugins_test

import (
	"context"
	"fmt"
	"log"

	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

// This is the whole of a plugin's main.
func ExampleServe() {
	err := plugins.Serve(pretrain.Factory{
		Name: "timing",
		Doc:  "Predict how long each answer took",
		New: func(pretrain.Options) (pretrain.Objective, error) {
			return pretrain.AM{Mask: []string{pretrain.ElapsedTime}}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleLoad() {
	specs, err := plugins.Discover()
	if err != nil {
		log.Fatal(err)
	}
	reg := registry.New()
	host, err := plugins.Load(context.Background(), reg, specs, plugins.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()

	// The plugins' objectives now stand beside the built-ins.
	entry, _ := reg.Lookup("dpa")
	fmt.Println(entry.Name, entry.Source)
	// Output: dpa built-in
}
