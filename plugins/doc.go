// Package plugins runs pre-training objectives in other processes, written in Go or
// in any language that has gRPC.
//
// A plugin's main calls [Serve]. The command "edscore plugin new"
// writes one to start from. A host calls [Load], which adds
// the plugins' objectives to a registry, where they are used like the built-ins. [Check]
// and [CheckObjective] run the conformance suite against a plugin.
//
// A plugin is trusted code and is not sandboxed: it runs with the user's rights and
// sees the training data. The host guards a run against a plugin's mistakes, such as
// a crash, a hang or a malformed task, and not against its intent.
//
// The protocol is described in proto/edscore/plugin/v1/objective.proto.
package plugins

//go:generate buf generate
