// Package wire converts between package pretrain's types and the plugin protocol's messages.
package wire

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/edscore-go/edscore/pretrain"
)

type element interface {
	bool | int32 | float32 | float64 | uint64 | pretrain.Stamp
}

func pack[T element](xs []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, xs) // every element has a fixed size, so it can't fail
	return data
}

// decoder keeps the first error, so that a conversion reads as one expression.
type decoder struct{ err error }

func (d *decoder) failf(format string, args ...any) {
	d.err = cmp.Or(d.err, fmt.Errorf(format, args...))
}

func unpack[T element](d *decoder, field string, data []byte) []T {
	if len(data) == 0 {
		return nil
	}
	size := binary.Size(new(T))
	if len(data)%size != 0 {
		d.failf("wrong shape: %s has %d bytes, which is not a whole number of %T", field, len(data), *new(T))
		return nil
	}
	xs := make([]T, len(data)/size)
	if _, err := binary.Decode(data, binary.LittleEndian, xs); err != nil {
		d.failf("%s: %w", field, err)
	}
	return xs
}

// builtForNewer ends the error for anything in a reply that this version of the protocol lacks.
const builtForNewer = "the plugin was built for a newer edscore"

func isDeclared(e protoreflect.Enum) bool { return e.Descriptor().Values().ByNumber(e.Number()) != nil }

// enum narrows an enum value, refusing one that the protocol doesn't declare.
func enum[T ~uint8](d *decoder, e protoreflect.Enum) T {
	if !isDeclared(e) {
		d.failf("unknown %s %d", e.Descriptor().Name(), e.Number())
	}
	return T(e.Number())
}

// refuseUnknown fails on a field that this version of the protocol doesn't have,
// since a trainer that ignored it would train on something else than was asked.
func (d *decoder) refuseUnknown(m proto.Message) {
	err := protorange.Range(m.ProtoReflect(), func(path protopath.Values) error {
		if path.Index(-1).Step.Kind() != protopath.UnknownAccessStep {
			return nil
		}
		number, _, _ := protowire.ConsumeTag(path.Index(-1).Value.Bytes())
		message := path.Index(-2).Value.Message().Descriptor().Name()
		return fmt.Errorf("unknown field %d in %s; %s", number, message, builtForNewer)
	})
	d.err = cmp.Or(d.err, err)
}

func convert[From, To any](from []From, f func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}
