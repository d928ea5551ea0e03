package files

import (
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// serve answers with a file, or with a range of it. Only a plain picture is shown in the browser.
func serve(w http.ResponseWriter, r *http.Request, file *service.Download) (err error) {
	content := &seeker{file: file, connection: http.NewResponseController(w)}
	if content.from, err = file.Open(); err != nil {
		return err
	}
	contentType, disposition := "application/octet-stream", "attachment"
	if wire.IsPicture(file.ContentType) {
		contentType, disposition = file.ContentType, "inline"
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": file.Name}))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	// A browser may keep it, but must ask each time, so that access is checked.
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", `"`+file.Id+`"`)
	if strings.Contains(r.Header.Get("Range"), ",") {
		r.Header.Del("Range") // The file is read in one pass.
	}
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}

// seeker lets one pass over a file start anywhere.
type seeker struct {
	file       *service.Download
	connection *http.ResponseController
	from       io.Reader
	skip       int64
}

func (s *seeker) Seek(offset int64, whence int) (int64, error) {
	if s.skip = offset; whence == io.SeekEnd {
		s.skip += s.file.Size
	}
	return s.skip, nil
}

func (s *seeker) Read(into []byte) (int, error) {
	if _, err := io.CopyN(io.Discard, s.from, s.skip); err != nil {
		return 0, err
	}
	s.skip = 0
	_ = s.connection.SetWriteDeadline(time.Now().Add(patience)) // A connection that has no deadlines needs none moved.
	return s.from.Read(into)
}
