package registry_test

import (
	"fmt"
	"log"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

func Example() {
	reg := registry.New()
	err := reg.Add("my app", pretrain.Factory{
		Name: "timing",
		Doc:  "Predict how long each answer took",
		New: func(pretrain.Options) (pretrain.Objective, error) {
			return pretrain.AM{Mask: []string{pretrain.ElapsedTime}}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	entry, _ := reg.Lookup("timing")
	fmt.Println(entry.Name, "from", entry.Source)

	_, err = reg.Build("dpa", map[string]any{"rate": 0.5})
	fmt.Println(err)
	// Output:
	// timing from my app
	// objective dpa: unknown option "rate"; it takes mask, ratio, lambda, tolerance
}
