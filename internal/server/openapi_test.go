package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/logs"
)

// strictAPI is the description with no room for a field that it doesn't name.
var strictAPI = sync.OnceValue(func() *openapi3.T {
	var description any
	check(json.Unmarshal(must(json.Marshal(must(openAPI()))), &description))
	closeObjects(description)
	return must(openapi3.NewLoader().LoadFromData(must(json.Marshal(description))))
})

func closeObjects(node any) {
	object, _ := node.(map[string]any)
	for _, member := range object {
		closeObjects(member)
	}
	if object["type"] == "object" && object["properties"] != nil {
		object["additionalProperties"] = false
	}
}

// conforms checks a reply, and a request of JSON that was accepted. It passes over what is no route.
func conforms(request *http.Request, reply *httptest.ResponseRecorder) error {
	_, pattern, _ := strings.Cut(request.Pattern, " ")
	item := strictAPI().Paths.Find(pattern)
	if item == nil {
		item = strictAPI().Paths.Find(request.URL.Path)
	}
	if item == nil || item.GetOperation(request.Method) == nil {
		return nil
	}
	asked := &openapi3filter.RequestValidationInput{
		Request:    request,
		PathParams: map[string]string{"name": request.PathValue("name"), "id": request.PathValue("id")},
		Route:      &routers.Route{Spec: strictAPI(), PathItem: item, Operation: item.GetOperation(request.Method)},
		Options: &openapi3filter.Options{
			AuthenticationFunc:    openapi3filter.NoopAuthenticationFunc,
			IncludeResponseStatus: true,
		},
	}
	if reply.Code == http.StatusOK && request.Header.Get("Content-Type") == "application/json" {
		if err := openapi3filter.ValidateRequest(request.Context(), asked); err != nil {
			return err
		}
	}
	answered := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: asked,
		Status:                 reply.Code,
		Header:                 reply.Header(),
		Options:                asked.Options,
	}
	return openapi3filter.ValidateResponse(request.Context(), answered.SetBodyBytes(reply.Body.Bytes()))
}

func TestTheDescriptionIsValidAndHasEveryRoute(t *testing.T) {
	s := start(t)
	api := must(openapi3.NewLoader().LoadFromData(send(t, s, get("/openapi.json"), 200).Body.Bytes()))
	if err := api.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	described := map[string]bool{}
	for path, item := range api.Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = operation.Security != nil
		}
	}
	served := map[string]bool{}
	for _, r := range s.routes() {
		served[r.method+" "+strings.TrimSuffix(r.path, "{$}")] = r.public
	}
	if diff := cmp.Diff(served, described); diff != "" {
		t.Errorf("the routes, and whether each is public (-served +described):\n%s", diff)
	}
}

func TestTheDescribedBodiesAreThoseThatAreTaken(t *testing.T) {
	s := start(t, serve(Source{Name: "answers", Dir: answersModel}, Source{Name: "logs", Dir: outcomesModel}))
	marking := start(t, withMarks(t))
	for _, step := range [][2]string{{"PUT", ""}, {"POST", "/answers"}, {"POST", "/marks"}} {
		operation := strictAPI().Paths.Find("/v1/questions/{name}" + step[1]).GetOperation(step[0])
		example := operation.RequestBody.Value.Content["application/json"].Example
		send(t, marking, ask(step[0], step[1], string(must(json.Marshal(example)))), 200)
	}
	for path, item := range strictAPI().Paths.Map() {
		if item.Post == nil || strings.HasPrefix(path, "/v1/questions") {
			continue
		}
		content := item.Post.RequestBody.Value.Content
		if body := content["application/json"]; body != nil {
			send(t, s, post(path, string(must(json.Marshal(body.Example)))), 200)
			continue
		}
		refusal := decoded[map[string]string](send(t, s, postForm(path, "other", ""), 400))
		_, taken, _ := strings.Cut(refusal["error"], "this route takes ")
		described := slices.Sorted(maps.Keys(content["multipart/form-data"].Schema.Value.Properties))
		if diff := cmp.Diff(slices.Sorted(strings.SplitSeq(taken, ", ")), described); diff != "" {
			t.Errorf("the fields of %s (-taken +described):\n%s", path, diff)
		}
	}
}

func TestTheDescriptionHasEveryReason(t *testing.T) {
	for schema, all := range map[string]string{
		"Score":    (^answers.Reasons(0)).String(),
		"Estimate": (^logs.Reasons(0)).String(),
	} {
		var described []string
		for _, name := range strictAPI().Components.Schemas[schema].Value.Properties["reasons"].Value.Items.Value.Enum {
			described = append(described, name.(string))
		}
		if got := strings.Join(described, ","); got != all {
			t.Errorf("%s has the reasons %s, want %s", schema, got, all)
		}
	}
}

func TestAReplyThatStraysFromTheDescriptionIsCaught(t *testing.T) {
	s := start(t)
	for _, change := range [][2]string{{`"review":`, `"extra":1,"review":`}, {`"review":false`, `"review":"no"`}} {
		reply := send(t, s, post("/v1/score", oneAnswer), 200)
		changed := strings.Replace(reply.Body.String(), change[0], change[1], 1)
		reply.Body.Reset()
		reply.Body.WriteString(changed)
		if conforms(post("/v1/score", oneAnswer), reply) == nil {
			t.Errorf("%s passed", changed)
		}
	}
}
