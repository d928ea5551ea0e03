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
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

const (
	requestBytesMax = 1 << 20
	// Compressing a small answer costs more time than sending it.
	compressBytesMin = 16 << 10
)

var public = map[string]bool{
	holdfastv1connect.AccountServiceSetupProcedure:         true,
	holdfastv1connect.AccountServiceSignInProcedure:        true,
	holdfastv1connect.AccountServiceAcceptInviteProcedure:  true,
	holdfastv1connect.AccountServiceGetServerProcedure:     true,
	holdfastv1connect.AccountServiceResetPasswordProcedure: true,
}

// handlers passes each public method, with its caller, to the service.
type handlers struct {
	s      *service.Service
	signOn *sso.SignOn
}

type callerKey struct{}

// caller is who made a call: a peer and their headers for a public method, and otherwise a person,
// who is also a member if the call names an organization.
type caller struct {
	peer   string
	header http.Header
	person service.Person
	member service.Member
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// Mount adds the public API to mux.
func Mount(mux *http.ServeMux, s *service.Service, signOn *sso.SignOn, log zerolog.Logger) {
	options := handlerOptions(s, log, authenticate(s))
	mux.Handle(holdfastv1connect.NewAccountServiceHandler(handlers{s, signOn}, options))
	mux.Handle(holdfastv1connect.NewConnectorServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewOrganizationServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewProjectServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewChatServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewScheduleServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewCalendarServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewTaskServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewNotificationServiceHandler(handlers{s: s}, options))
	mux.Handle(holdfastv1connect.NewHealthServiceHandler(handlers{s: s}, options))
}

// MountOperator adds the operator's API to mux. It checks nobody, so mux must not be public.
func MountOperator(mux *http.ServeMux, s *service.Service, publicURL string, log zerolog.Logger) {
	mux.Handle(holdfastv1connect.NewOperatorServiceHandler(operator{s: s, publicURL: publicURL}, handlerOptions(s, log)))
}

func handlerOptions(s *service.Service, log zerolog.Logger, inner ...connect.Interceptor) connect.HandlerOption {
	return connect.WithHandlerOptions(
		connect.WithReadMaxBytes(requestBytesMax),
		connect.WithCompressMinBytes(compressBytesMin),
		connect.WithInterceptors(append([]connect.Interceptor{translateErrors(s, log)}, inner...)...),
	)
}

func authenticate(s *service.Service) connect.UnaryInterceptorFunc {
	return func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			var (
				c   caller
				err error
			)
			if public[request.Spec().Procedure] {
				c.peer, c.header = httpx.Peer(request.Peer().Addr), request.Header()
			} else {
				c.person, err = s.Authenticate(ctx, httpx.Bearer(request.Header()))
			}
			if scoped, ok := request.Any().(interface{ GetOrganizationId() string }); ok && err == nil {
				c.member, err = s.Member(ctx, c.person.UserID, scoped.GetOrganizationId())
			}
			if err != nil {
				return nil, err
			}
			return next(context.WithValue(ctx, callerKey{}, c), request)
		}
	}
}

func translateErrors(s *service.Service, log zerolog.Logger) connect.UnaryInterceptorFunc {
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
			s.Metrics().Refused("api", code.String())
			return nil, connect.NewError(code, err)
		}
	}
}
