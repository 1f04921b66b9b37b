package wire

import (
	"slices"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
)

// EncodeOutputs makes a request for a loss, which doesn't yet say whose.
func EncodeOutputs(out pretrain.Outputs, width int) *pb.LossRequest {
	return &pb.LossRequest{
		Targets: encodeTargets(out.Targets),
		Outputs: pack(slices.Concat(out.Rows...)),
		Width:   int64(width),
	}
}

// DecodeOutputs reverses EncodeOutputs.
func DecodeOutputs(m *pb.LossRequest) (pretrain.Outputs, error) {
	d := &decoder{}
	out := pretrain.Outputs{
		Rows:    d.rows("the outputs", m.GetOutputs(), int(m.GetWidth())),
		Targets: d.targets(m.GetTargets()),
	}
	return out, d.err
}

// EncodeLoss makes the reply that carries a loss.
func EncodeLoss(l pretrain.Loss) *pb.LossResponse {
	return &pb.LossResponse{Loss: l.Value, Gradient: pack(slices.Concat(l.Gradient...))}
}

// DecodeLoss reverses EncodeLoss, for outputs of the given width. An unknown field is an error.
func DecodeLoss(reply *pb.LossResponse, width int) (pretrain.Loss, error) {
	d := &decoder{}
	d.refuseUnknown(reply)
	loss := pretrain.Loss{Value: reply.GetLoss(), Gradient: d.rows("the gradient", reply.GetGradient(), width)}
	return loss, d.err
}

func (d *decoder) rows(field string, data []byte, width int) [][]float32 {
	values := unpack[float32](d, field, data)
	if width < 1 || len(values)%width != 0 {
		d.failf("wrong shape: %s has %d values, which are not whole rows of %d", field, len(values), width)
		return nil
	}
	return slices.Collect(slices.Chunk(values, width))
}
