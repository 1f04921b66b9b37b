package wire

import (
	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
)

// EncodeSchema makes a schema's message.
func EncodeSchema(s pretrain.Schema) *pb.Schema {
	return &pb.Schema{
		Modality:  pb.Modality(s.Modality),
		MaxLength: int64(s.MaxLength),
		Features:  convert(s.Features, encodeFeature),
		Continues: pack(s.Continues),
		Special:   pack(s.Special),
		Span:      s.Span,
	}
}

// DecodeSchema reverses EncodeSchema.
func DecodeSchema(m *pb.Schema) (pretrain.Schema, error) {
	d := &decoder{}
	s := pretrain.Schema{
		Modality:  enum[pretrain.Modality](d, m.GetModality()),
		MaxLength: int(m.GetMaxLength()),
		Features:  convert(m.GetFeatures(), d.feature),
		Continues: unpack[bool](d, "continues", m.GetContinues()),
		Special:   unpack[int32](d, "special", m.GetSpecial()),
		Span:      m.GetSpan(),
	}
	return s, d.err
}

func encodeFeature(f pretrain.Feature) *pb.Feature {
	return &pb.Feature{Name: f.Name, Kind: pb.FeatureKind(f.Kind), Size: int64(f.Size), Reveals: f.Reveals}
}

func (d *decoder) feature(m *pb.Feature) pretrain.Feature {
	return pretrain.Feature{
		Name:    m.GetName(),
		Kind:    enum[pretrain.FeatureKind](d, m.GetKind()),
		Size:    int(m.GetSize()),
		Reveals: m.GetReveals(),
	}
}

// EncodeBatch makes a batch's message.
func EncodeBatch(b pretrain.Batch) *pb.Batch {
	return &pb.Batch{
		Sequences: encodeSequences(b.Sequences),
		Seeds:     pack(b.Seeds),
		Step:      int64(b.Step),
		Steps:     int64(b.Steps),
		Times:     pack(b.Times),
		Ends:      pack(b.Ends),
	}
}

// DecodeBatch reverses EncodeBatch.
func DecodeBatch(m *pb.Batch) (pretrain.Batch, error) {
	d := &decoder{}
	b := pretrain.Batch{
		Sequences: d.sequences(m.GetSequences()),
		Seeds:     unpack[uint64](d, "seeds", m.GetSeeds()),
		Step:      int(m.GetStep()),
		Steps:     int(m.GetSteps()),
		Times:     unpack[float64](d, "times", m.GetTimes()),
		Ends:      unpack[float64](d, "ends", m.GetEnds()),
	}
	return b, d.err
}

func encodeSequences(s pretrain.Sequences) *pb.Sequences {
	return &pb.Sequences{Offsets: pack(s.Offsets), Columns: convert(s.Columns, encodeColumn), Stamps: pack(s.Stamps)}
}

func (d *decoder) sequences(m *pb.Sequences) pretrain.Sequences {
	return pretrain.Sequences{
		Offsets: unpack[int32](d, "offsets", m.GetOffsets()),
		Columns: convert(m.GetColumns(), d.column),
		Stamps:  unpack[pretrain.Stamp](d, "stamps", m.GetStamps()),
	}
}

func encodeColumn(c pretrain.Column) *pb.Column {
	return &pb.Column{Ids: pack(c.IDs), Values: pack(c.Values), States: recast[byte](c.States)}
}

func (d *decoder) column(m *pb.Column) pretrain.Column {
	return pretrain.Column{
		IDs:    unpack[int32](d, "a column's ids", m.GetIds()),
		Values: unpack[float32](d, "a column's values", m.GetValues()),
		States: recast[pretrain.State](m.GetStates()),
	}
}

func recast[To, From ~uint8](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}
