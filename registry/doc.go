// Package registry finds pre-training objectives by name.
//
// The built-ins, a program's own objectives and those of plugins share one kind of
// name, which is all that an experiment file knows them by. A registry is a value:
// there is no global one, and importing a package registers nothing.
package registry
