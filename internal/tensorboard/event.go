package tensorboard

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields that are written, from TensorBoard's event.proto and summary.proto.
const (
	eventWallTime    protowire.Number = 1
	eventStep        protowire.Number = 2
	eventFileVersion protowire.Number = 3
	eventSummary     protowire.Number = 5
	summaryValue     protowire.Number = 1
	valueTag         protowire.Number = 1
	valueSimpleValue protowire.Number = 2
)

// scalar is one number of the curve that its tag names.
type scalar struct {
	tag   string
	value float64
}

// versionEvent encodes the event that begins a file.
func versionEvent(at time.Time) []byte {
	return appendField(newEvent(at), eventFileVersion, []byte("brain.Event:2"))
}

// scalarsEvent encodes an event that holds the scalars of one step.
func scalarsEvent(at time.Time, step int, scalars []scalar) []byte {
	var summary []byte
	for _, s := range scalars {
		value := appendField(nil, valueTag, []byte(s.tag))
		value = protowire.AppendTag(value, valueSimpleValue, protowire.Fixed32Type)
		value = protowire.AppendFixed32(value, math.Float32bits(float32(s.value)))
		summary = appendField(summary, summaryValue, value)
	}
	event := protowire.AppendTag(newEvent(at), eventStep, protowire.VarintType)
	event = protowire.AppendVarint(event, uint64(step))
	return appendField(event, eventSummary, summary)
}

func newEvent(at time.Time) []byte {
	seconds := float64(at.UnixMicro()) / 1e6
	event := protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type)
	return protowire.AppendFixed64(event, math.Float64bits(seconds))
}

// appendField adds a string or an encoded message to a message.
func appendField(message []byte, field protowire.Number, content []byte) []byte {
	message = protowire.AppendTag(message, field, protowire.BytesType)
	return protowire.AppendBytes(message, content)
}

// record frames an event as a TFRecord: its length and then its bytes, each followed by a checksum.
func record(event []byte) []byte {
	framed := binary.LittleEndian.AppendUint64(nil, uint64(len(event)))
	framed = binary.LittleEndian.AppendUint32(framed, maskedCRC(framed))
	framed = append(framed, event...)
	return binary.LittleEndian.AppendUint32(framed, maskedCRC(event))
}

// maskedCRC is the checksum of the TFRecord format: CRC-32C, rotated and shifted.
func maskedCRC(data []byte) uint32 {
	const shift = 0xa282ead8
	crc := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return bits.RotateLeft32(crc, -15) + shift
}
