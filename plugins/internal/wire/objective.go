package wire

import (
	"slices"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
)

// EncodePlan makes the reply that carries a plan.
func EncodePlan(p pretrain.Plan) *pb.PlanResponse { return &pb.PlanResponse{Plan: encodePlan(p)} }

// DecodePlan reverses EncodePlan, but for the custom heads' losses. An unknown field or kind of head is an error.
func DecodePlan(reply *pb.PlanResponse) (pretrain.Plan, error) {
	d := &decoder{}
	plan := d.plan(reply.GetPlan())
	d.refuseUnknown(reply)
	return plan, d.err
}

func encodePlan(p pretrain.Plan) *pb.Plan {
	m := &pb.Plan{
		Inputs: p.Inputs,
		Tower:  pb.Tower(p.Tower),
		Causal: p.Causal,
		Timed:  p.Timed,
		Heads:  convert(p.Heads, encodeHead),
		Mix:    convert(p.Mix, encodeTerm),
	}
	if g := p.Generator; g != nil {
		m.Generator = &pb.Generator{Features: g.Features, Weight: g.Weight, Tolerance: g.Tolerance}
	}
	return m
}

// plan copies the message's lists, since the host keeps the message and decodes it again.
func (d *decoder) plan(m *pb.Plan) pretrain.Plan {
	p := pretrain.Plan{
		Inputs: slices.Clone(m.GetInputs()),
		Tower:  enum[pretrain.Tower](d, m.GetTower()),
		Causal: m.GetCausal(),
		Timed:  m.GetTimed(),
		Heads:  convert(m.GetHeads(), d.head),
		Mix:    convert(m.GetMix(), d.term),
	}
	if g := m.GetGenerator(); g != nil {
		p.Generator = &pretrain.Generator{
			Features:  slices.Clone(g.GetFeatures()),
			Weight:    g.GetWeight(),
			Tolerance: g.GetTolerance(),
		}
	}
	return p
}

func encodeTerm(t pretrain.TermPlan) *pb.Term {
	return &pb.Term{Name: t.Name, Weight: t.Weight, Plan: encodePlan(t.Plan)}
}

func (d *decoder) term(m *pb.Term) pretrain.TermPlan {
	return pretrain.TermPlan{Name: m.GetName(), Weight: m.GetWeight(), Plan: d.plan(m.GetPlan())}
}

func encodeHead(h pretrain.Head) *pb.Head {
	return &pb.Head{
		Name:        h.Name,
		Kind:        pb.HeadKind(h.Kind),
		Level:       pb.Level(h.Level),
		Weight:      h.Weight,
		Feature:     h.Feature,
		Classes:     int64(h.Classes),
		Hidden:      h.Hidden,
		Temperature: h.Temperature,
		Forecast:    h.Forecast,
		Outputs:     int64(h.Outputs),
	}
}

func (d *decoder) head(m *pb.Head) pretrain.Head {
	if !isDeclared(m.GetKind()) {
		d.failf("head %q is of kind %d, which this edscore can't train; %s", m.GetName(), m.GetKind(), builtForNewer)
	}
	return pretrain.Head{
		Name:        m.GetName(),
		Kind:        pretrain.HeadKind(m.GetKind()),
		Level:       enum[pretrain.Level](d, m.GetLevel()),
		Weight:      m.GetWeight(),
		Feature:     m.GetFeature(),
		Classes:     int(m.GetClasses()),
		Hidden:      m.GetHidden(),
		Temperature: m.GetTemperature(),
		Forecast:    m.GetForecast(),
		Outputs:     int(m.GetOutputs()),
	}
}

// EncodeTask makes the reply that carries a task.
func EncodeTask(t pretrain.Task) *pb.PrepareResponse { return &pb.PrepareResponse{Task: encodeTask(t)} }

// DecodeTask reverses EncodeTask. An unknown field is an error.
func DecodeTask(reply *pb.PrepareResponse) (pretrain.Task, error) {
	d := &decoder{}
	d.refuseUnknown(reply)
	task := d.task(reply.GetTask())
	return task, d.err
}

func encodeTask(t pretrain.Task) *pb.Task {
	m := &pb.Task{
		Sequences: encodeSequences(t.Sequences),
		Targets:   convert(t.Targets, encodeTargets),
		Mix:       convert(t.Mix, encodeTask),
	}
	if f := t.Fill; f != nil {
		m.Fill = &pb.Fill{At: pack(f.At), Truth: convert(f.Truth, encodeColumn), Count: f.Count}
	}
	return m
}

func (d *decoder) task(m *pb.Task) pretrain.Task {
	t := pretrain.Task{
		Sequences: d.sequences(m.GetSequences()),
		Targets:   convert(m.GetTargets(), d.targets),
		Mix:       convert(m.GetMix(), d.task),
	}
	if f := m.GetFill(); f != nil {
		t.Fill = &pretrain.Fill{
			At:    unpack[int32](d, "the fill's at", f.GetAt()),
			Truth: convert(f.GetTruth(), d.column),
			Count: f.GetCount(),
		}
	}
	return t
}

func encodeTargets(t pretrain.Targets) *pb.Targets {
	return &pb.Targets{
		At:      pack(t.At),
		Ids:     pack(t.IDs),
		Values:  pack(t.Values),
		Weights: pack(t.Weights),
		Count:   t.Count,
	}
}

func (d *decoder) targets(m *pb.Targets) pretrain.Targets {
	return pretrain.Targets{
		At:      unpack[int32](d, "a head's at", m.GetAt()),
		IDs:     unpack[int32](d, "a head's ids", m.GetIds()),
		Values:  unpack[float32](d, "a head's values", m.GetValues()),
		Weights: unpack[float32](d, "a head's weights", m.GetWeights()),
		Count:   m.GetCount(),
	}
}
