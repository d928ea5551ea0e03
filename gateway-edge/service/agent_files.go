package service

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"strconv"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// ErrUploadConflict refuses another file under the place of one that is stored.
var ErrUploadConflict = refusal.New(refusal.ErrNotNow, "another file was uploaded under this outbound id and index")

// AgentUpload is a file for a reply or, without an event id, for a post.
type AgentUpload struct {
	ChannelID, EventID, OutboundID string
	Index                          int
	Name                           string
	Content                        []byte
}

// Upload stores an agent's file. The same file in the same place gets the same id again.
func (g *Gateway) Upload(ctx context.Context, upload AgentUpload) (fileID string, err error) {
	c, err := g.mayUpload(ctx, upload)
	if err != nil {
		return "", err
	}
	fileID = ids.Derive(ids.File, g.ConnectorID, upload.OutboundID, strconv.Itoa(upload.Index))
	if _, underWay := g.s.storing.LoadOrStore(fileID, true); underWay {
		return "", errUploading
	}
	defer g.s.storing.Delete(fileID)
	switch earlier, err := g.s.config.Files.Describe(ctx, g.OrganizationID, fileID); {
	case errors.Is(err, streams.ErrNoFile):
		_, err = g.s.storeFile(ctx, c, fileID, ids.AgentMessage(g.ConnectorID, upload.OutboundID), upload.Name, &metered{bytes.NewReader(upload.Content), g.s.uploadedBytes.bucket(g.ConnectorID)})
		return fileID, err
	case err != nil:
		return "", err
	case earlier.ConversationId != c.Id || [sha256.Size]byte(earlier.Sha256) != sha256.Sum256(upload.Content):
		return "", ErrUploadConflict
	}
	return fileID, nil
}

func (g *Gateway) mayUpload(ctx context.Context, upload AgentUpload) (*journalv1.Conversation, error) {
	o, gateway, factsErr := g.facts(ctx)
	c, err := g.s.conversation(ctx, g.OrganizationID, conversationIn(upload.ChannelID))
	if err := cmp.Or(factsErr, err, organization.Active(o)); err != nil {
		return nil, err
	}
	if !g.s.uploads.allow(g.ConnectorID) {
		return nil, errUploading
	}
	if upload.EventID != "" {
		t, err := g.turn(ctx, upload.EventID)
		if err != nil || t.conversationID == c.Id {
			return c, err
		}
		return nil, conversation.ErrNotFound
	}
	for id := range gateway.Agents {
		if isIn(o, gateway, c, id) {
			return c, nil
		}
	}
	return nil, conversation.ErrNotFound
}

// Download gives a file of a message that woke one of the Gateway's agents, as long as that route holds.
func (g *Gateway) Download(ctx context.Context, deliveryID, fileID string) (*Download, error) {
	t, turnErr := g.turn(ctx, deliveryID)
	o, gateway, err := g.facts(ctx)
	if err := cmp.Or(turnErr, err); err != nil {
		return nil, err
	}
	if !holds(o, gateway, t.route) || t.expired(o) {
		return nil, ErrNoFile
	}
	message, err := g.s.carrying(ctx, deliveryID)
	if err != nil {
		return nil, err
	}
	return g.s.fileOf(ctx, g.OrganizationID, message, fileID)
}
