//go:build !cgo

package needs

var _ int = "edscore needs cgo and g++, and the settings that edscore-env prints"
