// Package api serves the Connect API. Its one interceptor authenticates every call that is not
// listed as public, and checks the membership of any call that names an organization.
package api

import (
	"context"
	"net/http"

	"connectrpc.com/connect"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

const (
	requestBytesMax = 1 << 20
	// Compressing a small answer costs more time than sending it.
	compressBytesMin = 16 << 10
)

var public = map[string]bool{
	holdfastv1connect.AccountServiceSetupProcedure:  true,
	holdfastv1connect.AccountServiceSignInProcedure: true,
}

type callerKey struct{}

// caller is who made a call. Until a call names an organization, only the user id is set.
type caller struct {
	service.Member
	peer string
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// Mount adds the public API to mux.
func Mount(mux *http.ServeMux, s *service.Service, log zerolog.Logger) {
	options := handlerOptions(log, authenticate(s))
	mux.Handle(holdfastv1connect.NewAccountServiceHandler(handlers{s}, options))
	mux.Handle(holdfastv1connect.NewConnectorServiceHandler(handlers{s}, options))
	mux.Handle(holdfastv1connect.NewChatServiceHandler(handlers{s}, options))
}

// MountOperator adds the operator's API to mux. It checks nobody, so mux must not be public.
func MountOperator(mux *http.ServeMux, s *service.Service, publicURL string, log zerolog.Logger) {
	mux.Handle(holdfastv1connect.NewOperatorServiceHandler(operator{s, publicURL}, handlerOptions(log)))
}

func handlerOptions(log zerolog.Logger, inner ...connect.Interceptor) connect.HandlerOption {
	return connect.WithHandlerOptions(
		connect.WithReadMaxBytes(requestBytesMax),
		connect.WithCompressMinBytes(compressBytesMin),
		connect.WithInterceptors(append([]connect.Interceptor{translateErrors(log)}, inner...)...),
	)
}

func authenticate(s *service.Service) connect.UnaryInterceptorFunc {
	return func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			var c caller
			if public[request.Spec().Procedure] {
				c.peer = httpx.Peer(request.Peer().Addr)
			} else if userID, err := s.Authenticate(ctx, httpx.Bearer(request.Header())); err != nil {
				return nil, err
			} else if scoped, ok := request.Any().(interface{ GetOrganizationId() string }); !ok {
				c.Member.Member = &journalv1.Member{UserId: userID}
			} else if c.Member, err = s.Member(ctx, userID, scoped.GetOrganizationId()); err != nil {
				return nil, err
			}
			return next(context.WithValue(ctx, callerKey{}, c), request)
		}
	}
}

func translateErrors(log zerolog.Logger) connect.UnaryInterceptorFunc {
	return func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			response, err := next(ctx, request)
			if err == nil {
				return response, nil
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			_, code, err := httpx.Tell(err, log)
			return nil, connect.NewError(code, err)
		}
	}
}
