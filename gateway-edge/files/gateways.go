package files

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/streams"
)

// formBytesMax is room for a multipart body's own lines.
const formBytesMax = 64 << 10

var errForm = refusal.New(refusal.ErrInvalid, "give channel_id, outbound_id and an index from 0 to %d, and a form with one part called file", wire.AttachmentIndexMax)

// codes are the protocol's words for why an upload was refused. The first that fits is used.
var codes = []struct {
	cause error
	code  string
}{
	{errTooLarge, wire.RefusalFileTooLarge},
	{streams.ErrFull, wire.RefusalStorageFull},
	{service.ErrUploadConflict, wire.RefusalUploadConflict},
	{organization.ErrSuspended, wire.RefusalSuspended},
	{refusal.ErrUnauthenticated, wire.RefusalUnauthorized},
	{refusal.ErrLimit, wire.RefusalRateLimited},
	{refusal.ErrNotFound, wire.RefusalAttachmentsUnavailable},
}

func (h handler) mountForGateways(mux *http.ServeMux) {
	mux.HandleFunc("POST "+wire.FilesPath, h.forGateway(agentUpload))
	mux.HandleFunc("GET "+wire.FilesPath+"/{file}", h.forGateway(agentDownload))
}

func (h handler) forGateway(serve func(http.ResponseWriter, *http.Request, *service.Gateway) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		gateway, err := h.service.AuthenticateGateway(r.Context(), httpx.Bearer(r.Header))
		if err == nil {
			err = serve(w, r, gateway)
		}
		if err == nil {
			return
		}
		status, _, told := h.tell(err)
		problem := wire.Problem{Detail: told.Error()}
		for _, c := range codes {
			if errors.Is(err, c.cause) {
				problem.Code = c.code
				break
			}
		}
		httpx.JSON(w, status, problem)
	}
}

func agentUpload(w http.ResponseWriter, r *http.Request, gateway *service.Gateway) error {
	query := r.URL.Query()
	upload := service.AgentUpload{ChannelID: query.Get("channel_id"), EventID: query.Get("event_id"), OutboundID: query.Get("outbound_id")}
	index, err := strconv.Atoi(query.Get("index"))
	if err != nil || index < 0 || index > wire.AttachmentIndexMax || upload.OutboundID == "" || utf8.RuneCountInString(upload.OutboundID) > wire.OutboundIDCharactersMax {
		return errForm
	}
	r.Body = http.MaxBytesReader(w, r.Body, wire.AttachmentBytesMax+formBytesMax)
	form, err := r.MultipartReader()
	if err != nil {
		return errForm
	}
	part, err := form.NextPart()
	if err != nil || part.FormName() != "file" {
		return errForm
	}
	upload.Index, upload.Name = index, part.FileName()
	if upload.Content, err = io.ReadAll(&body{http.NewResponseController(w), part, wire.AttachmentBytesMax, 0}); err != nil {
		return err
	}
	id, err := gateway.Upload(r.Context(), upload)
	if err == nil {
		httpx.JSON(w, http.StatusOK, wire.Uploaded{FileID: id})
	}
	return err
}

func agentDownload(w http.ResponseWriter, r *http.Request, gateway *service.Gateway) error {
	file, err := gateway.Download(r.Context(), r.URL.Query().Get("event_id"), r.PathValue("file"))
	if err != nil {
		return err
	}
	return serve(w, r, file)
}
