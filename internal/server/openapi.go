package server

import (
	_ "embed"
	"sync"

	"gopkg.in/yaml.v3"
)

//go:embed openapi.yaml
var openAPISource []byte

var openAPI = sync.OnceValues(func() (description map[string]any, err error) {
	err = yaml.Unmarshal(openAPISource, &description)
	return description, err
})

func describeAPI(x *exchange) error {
	description, err := openAPI()
	if err != nil {
		return err
	}
	return x.replyJSON(description)
}
