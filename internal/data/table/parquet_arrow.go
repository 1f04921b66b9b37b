package table

import (
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// Parquet has no type for a length of time. Arrow, and so pandas and Polars, write one as a whole number, and keep
// its unit in a schema of their own. These are the places of what is needed from Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader = 2
	schemaFields  = 1
	fieldName     = 0
	fieldTypeTag  = 2
	fieldType     = 3
	fieldChildren = 5
	durationUnit  = 0

	durationTag = 18
)

var arrowUnits = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// durationUnits gives the unit of each column that holds lengths of time, by its name.
func durationUnits(file *parquet.File) (map[string]time.Duration, error) {
	encoded, ok := file.Lookup("ARROW:schema")
	if !ok {
		return nil, nil
	}
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, fmt.Errorf("its Arrow schema: %w", err)
	}
	return parseArrowSchema(message)
}

func parseArrowSchema(message []byte) (units map[string]time.Duration, err error) {
	defer func() {
		if recover() != nil { // the library trusts its offsets
			err = errors.New("its Arrow schema is not valid")
		}
	}()
	const marker = 0xffffffff // which older files lack
	if flatbuffers.GetUint32(message) == marker {
		message = message[4:]
	}
	message = message[4:] // the length
	root := flatTable{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}
	s := arrowSchema{units: map[string]time.Duration{}, fieldsLeft: 4 * maxColumns}
	s.addFields(root.child(messageHeader), schemaFields, "", 0)
	return s.units, nil
}

type arrowSchema struct {
	units map[string]time.Duration
	// fieldsLeft ends a schema whose fields hold one another.
	fieldsLeft int
}

func (s *arrowSchema) addFields(parent flatTable, place int, prefix string, depth int) {
	list := parent.offset(place)
	if list == 0 || depth > maxNesting || len(prefix) > 1024 {
		return
	}
	for i := 0; i < parent.VectorLen(list) && s.fieldsLeft > 0; i++ {
		s.fieldsLeft--
		at := parent.Vector(list) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
		field := flatTable{flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(at)}}
		name := prefix
		if text := field.offset(fieldName); text != 0 {
			name += field.String(field.Pos + text)
		}
		if field.GetByteSlot(slot(fieldTypeTag), 0) == durationTag {
			const byDefault = 1
			duration := field.child(fieldType)
			s.units[name] = arrowUnits[duration.GetInt16Slot(slot(durationUnit), byDefault)]
		}
		s.addFields(field, fieldChildren, name+".", depth+1)
	}
}

type flatTable struct{ flatbuffers.Table }

// slot gives the offset in a table's vtable of the field at a place.
func slot(place int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*place) }

func (t flatTable) offset(place int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(place)))
}

func (t flatTable) child(place int) (child flatTable) {
	t.Union(&child.Table, t.offset(place))
	return child
}
