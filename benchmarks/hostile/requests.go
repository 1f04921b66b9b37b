package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"
)

// request has CLIENT in its path for the number of the client.
type request struct {
	method, path, contentType string
	body                      []byte
	before                    *request
}

func jsonRequest(path, body string) request {
	return request{method: http.MethodPost, path: path, contentType: "application/json", body: []byte(body)}
}

// upload compresses a file whose name ends in .gz.
func upload(path, name, content string) request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name) // Writing to memory can't fail.
	if strings.HasSuffix(name, ".gz") {
		packed := gzip.NewWriter(file)
		_, _ = packed.Write([]byte(content))
		_ = packed.Close()
	} else {
		_, _ = file.Write([]byte(content))
	}
	_ = form.Close()
	return request{method: http.MethodPost, path: path, contentType: form.FormDataContentType(), body: body.Bytes()}
}

// repeated joins n texts, in which # stands for the number of each.
func repeated(text, between string, n int) string {
	var joined strings.Builder
	for i := range n {
		if i > 0 {
			joined.WriteString(between)
		}
		joined.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return joined.String()
}

func answers(item string, n int, text, more string) string {
	return `{"answers":[` + repeated(fmt.Sprintf(`{"id":"#","item":%q,"text":%q%s}`, item, text, more), ",", n) + "]}"
}

func costly(item string) map[string]func() request {
	words := func(n int) string { return strings.Repeat("cold air ", n/2) }
	explained := func(body string) string { return `{"explain":true,` + body[1:] }
	score := func(body string) request { return jsonRequest("/v1/score", body) }
	histories := func(n, rows int) string {
		return `"histories":[` + repeated(`{"interactions":[`+repeated(`{"exercise":#}`, ",", rows)+"]}", ",", n) + "]"
	}
	return map[string]func() request{
		"objects":      func() request { return score(`{"answers":[` + repeated("{}", ",", 690_000) + "]}") },
		"some-objects": func() request { return score(`{"answers":[` + repeated("{}", ",", 250_000) + "]}") },
		"short":        func() request { return score(answers(item, 1, words(36), "")) },
		"medium":       func() request { return score(answers(item, 1, words(500), "")) },
		"many":         func() request { return score(answers(item, 1000, words(400), "")) },
		"huge":         func() request { return score(answers(item, 1, repeated("w#", " ", 250_000), "")) },
		"explain":      func() request { return score(explained(answers(item, 50, words(2000), ""))) },
		"references": func() request {
			return score(answers(item, 1, words(2000), `,"references":[`+repeated(`"r#"`, ",", 3999)+"]"))
		},
		"history": func() request { return jsonRequest("/v1/predict", `{"steps":100,`+histories(1, 100_000)+"}") },
		"next": func() request {
			candidate := `{"exercise":"` + strings.Repeat("x", 6000) + `"}`
			return jsonRequest("/v1/next", `{"choose":1,"candidates":[`+candidate+"],"+histories(500, 1)+"}")
		},
		"file-answers": func() request {
			return upload("/v1/score/file", "a.csv.gz", "item,text\n"+repeated(item+",# "+words(300), "\n", 20_000))
		},
		"file-cells": func() request {
			return upload("/v1/answers", "a.csv.gz", "text"+repeated(",c#", "", 16_000)+"\n"+
				repeated("#"+strings.Repeat(",", 16_000), "\n", 2000))
		},
		"file-students": func() request {
			return upload("/v1/class", "l.csv.gz", "student,exercise,correct\n"+repeated("s#,q,1", "\n", 1_999_999))
		},
		"file-history": func() request {
			return upload(
				"/v1/predict/file",
				"l.csv.gz",
				"order,student,exercise,correct\n"+repeated("#,s,q,1", "\n", 1_999_999),
			)
		},
		"file-large": func() request { return upload("/v1/answers", "a.json", `[{"text":"`+words(13_000_000)+`"}]`) },
		"marks": func() request {
			const question = "/v1/questions/qCLIENT"
			r := jsonRequest(
				question+"/answers",
				`{"answers":[`+repeated(`{"id":"#","text":"# `+words(100)+`"}`, ",", 200)+"]}",
			)
			r.before = &request{
				method: http.MethodPut,
				path:   question,
				body:   []byte(`{"references":["cold"],"scale":[0,2]}`),
			}
			return request{method: http.MethodGet, path: question + "/groups?count=9", before: &r}
		},
	}
}
