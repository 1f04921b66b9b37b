// Package nextresponse holds the Go test of the Python plugin in this folder.
package nextresponse
