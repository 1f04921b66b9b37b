package wire

import (
	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
)

// EncodePlan makes the reply that carries a plan.
func EncodePlan(p pretrain.Plan) *pb.PlanResponse {
	m := &pb.Plan{
		Inputs: p.Inputs, Tower: pb.Tower(p.Tower), Causal: p.Causal,
		Heads: convert(p.Heads, func(h pretrain.Head) *pb.Head {
			return &pb.Head{
				Name: h.Name, Kind: pb.HeadKind(h.Kind), Level: pb.Level(h.Level), Weight: h.Weight,
				Feature: h.Feature, Classes: int64(h.Classes), Hidden: h.Hidden, Temperature: h.Temperature,
			}
		}),
	}
	if g := p.Generator; g != nil {
		m.Generator = &pb.Generator{Features: g.Features, Weight: g.Weight, Tolerance: g.Tolerance}
	}
	return &pb.PlanResponse{Plan: m}
}

// DecodePlan reverses EncodePlan. An unknown field is an error.
func DecodePlan(reply *pb.PlanResponse) (pretrain.Plan, error) {
	d, m := &decoder{}, reply.GetPlan()
	d.refuseUnknown(reply)
	p := pretrain.Plan{
		Inputs: append([]string(nil), m.GetInputs()...), Tower: enum[pretrain.Tower](d, m.GetTower()), Causal: m.GetCausal(),
		Heads: convert(m.GetHeads(), func(h *pb.Head) pretrain.Head {
			return pretrain.Head{
				Name: h.GetName(), Kind: enum[pretrain.HeadKind](d, h.GetKind()), Level: enum[pretrain.Level](d, h.GetLevel()),
				Weight: h.GetWeight(), Feature: h.GetFeature(), Classes: int(h.GetClasses()),
				Hidden: h.GetHidden(), Temperature: h.GetTemperature(),
			}
		}),
	}
	if g := m.GetGenerator(); g != nil {
		p.Generator = &pretrain.Generator{
			Features: append([]string(nil), g.GetFeatures()...), Weight: g.GetWeight(), Tolerance: g.GetTolerance(),
		}
	}
	return p, d.err
}

// EncodeTask makes the reply that carries a task.
func EncodeTask(t pretrain.Task) *pb.PrepareResponse {
	m := &pb.Task{
		Sequences: encodeSequences(t.Sequences),
		Targets: convert(t.Targets, func(t pretrain.Targets) *pb.Targets {
			return &pb.Targets{At: pack(t.At), Ids: pack(t.IDs), Values: pack(t.Values), Weights: pack(t.Weights), Count: t.Count}
		}),
	}
	if f := t.Fill; f != nil {
		m.Fill = &pb.Fill{At: pack(f.At), Truth: convert(f.Truth, encodeColumn), Count: f.Count}
	}
	return &pb.PrepareResponse{Task: m}
}

// DecodeTask reverses EncodeTask. An unknown field is an error.
func DecodeTask(reply *pb.PrepareResponse) (pretrain.Task, error) {
	d, m := &decoder{}, reply.GetTask()
	d.refuseUnknown(reply)
	t := pretrain.Task{
		Sequences: d.sequences(m.GetSequences()),
		Targets: convert(m.GetTargets(), func(t *pb.Targets) pretrain.Targets {
			return pretrain.Targets{
				At:      unpack[int32](d, "a head's at", t.GetAt()),
				IDs:     unpack[int32](d, "a head's ids", t.GetIds()),
				Values:  unpack[float32](d, "a head's values", t.GetValues()),
				Weights: unpack[float32](d, "a head's weights", t.GetWeights()),
				Count:   t.GetCount(),
			}
		}),
	}
	if f := m.GetFill(); f != nil {
		t.Fill = &pretrain.Fill{
			At: unpack[int32](d, "the fill's at", f.GetAt()), Truth: convert(f.GetTruth(), d.column), Count: f.GetCount(),
		}
	}
	return t, d.err
}
