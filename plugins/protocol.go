package plugins

import (
	"context"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
)

const (
	protocolVersion = 1
	// revision counts the additions to that version. The comment on PlanRequest.revision lists them.
	revision = 3

	serviceKey = "objectives"

	// maxMessage is the size of the largest request, and by default of the largest reply.
	maxMessage = 256 << 20
	// window lets a whole batch cross without waiting for gRPC's flow control.
	window = 8 << 20
)

var handshake = goplugin.HandshakeConfig{
	ProtocolVersion:  protocolVersion,
	MagicCookieKey:   "EDSCORE_PLUGIN",
	MagicCookieValue: "objective",
}

// service binds the generated gRPC code to go-plugin. The host leaves server nil.
type service struct {
	goplugin.NetRPCUnsupportedPlugin
	server pb.ObjectiveServiceServer
}

func (s service) GRPCServer(_ *goplugin.GRPCBroker, server *grpc.Server) error {
	pb.RegisterObjectiveServiceServer(server, s.server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pb.NewObjectiveServiceClient(conn), nil
}
