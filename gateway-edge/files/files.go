// Package files takes and serves the files of people and agents over HTTP. Every download is checked
// anew, and nothing that it serves can run as a page.
package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"github.com/rs/zerolog"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/streams"
)

// patience is how long a transfer may stand still. A large file outlasts the server's usual timeouts.
const patience = time.Minute

var errTooLarge = errors.New("the file is too large")

type handler struct {
	service *service.Service
	log     zerolog.Logger
}

// Mount adds the endpoints to mux.
func Mount(mux *http.ServeMux, s *service.Service, log zerolog.Logger) {
	h := handler{s, log}
	mux.HandleFunc("POST /files/{organization}", h.forMember(h.upload))
	mux.HandleFunc("GET /files/{organization}/{file}", h.forMember(h.download))
	h.mountForGateways(mux)
}

func (h handler) forMember(serve func(http.ResponseWriter, *http.Request, service.Member) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var member service.Member
		person, err := h.service.Authenticate(r.Context(), httpx.Bearer(r.Header))
		if err == nil {
			member, err = h.service.Member(r.Context(), person.UserID, r.PathValue("organization"))
		}
		if err == nil {
			err = serve(w, r, member)
		}
		if err != nil {
			status, code, err := h.tell(err)
			httpx.JSON(w, status, map[string]string{"code": code.String(), "message": err.Error()})
		}
	}
}

func (h handler) tell(err error) (int, connect.Code, error) {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, connect.CodeInvalidArgument, err
	case errors.Is(err, streams.ErrFull):
		return http.StatusInsufficientStorage, connect.CodeResourceExhausted, streams.ErrFull
	case errors.Is(err, streams.ErrNoFile):
		err = service.ErrNoFile
	}
	return httpx.Tell(err, h.log)
}

func (h handler) upload(w http.ResponseWriter, r *http.Request, by service.Member) error {
	limit := h.service.FileBytesMax()
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	query := r.URL.Query()
	file, err := h.service.Upload(r.Context(), by, query.Get("conversationId"), query.Get("name"), &body{http.NewResponseController(w), r.Body, limit, 0})
	if err != nil {
		return err
	}
	answer, err := protojson.Marshal(file)
	if err == nil {
		httpx.JSON(w, http.StatusOK, json.RawMessage(answer))
	}
	return err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w; the most is %.4g MB", errTooLarge, float64(limit)/(1<<20))
}

// body reads an upload for as long as it keeps coming, and up to a limit.
type body struct {
	connection  *http.ResponseController
	content     io.Reader
	limit, read int64
}

func (b *body) Read(into []byte) (int, error) {
	// A connection that has no deadlines needs none moved.
	_ = b.connection.SetReadDeadline(time.Now().Add(patience))
	_ = b.connection.SetWriteDeadline(time.Now().Add(2 * patience))
	n, err := b.content.Read(into)
	switch b.read += int64(n); {
	case b.read > b.limit:
		return 0, tooLarge(b.limit)
	case err != nil && !errors.Is(err, io.EOF):
		return n, refusal.New(refusal.ErrInvalid, "the upload broke off")
	}
	return n, err
}

func (h handler) download(w http.ResponseWriter, r *http.Request, by service.Member) error {
	file, err := h.service.Download(r.Context(), by, r.PathValue("file"))
	if err != nil {
		return err
	}
	return serve(w, r, file)
}
