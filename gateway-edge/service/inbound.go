package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Wants is what a connector has negotiated to be told with each message.
type Wants struct{ Holdfast, Media bool }

// Inbound gives the frame that offers a delivery. It gives nil if this socket may no longer carry it,
// which the lane then finds out by itself.
func (g *Gateway) Inbound(ctx context.Context, deliveryID string, wants Wants) (*wire.Frame, error) {
	frame, err := g.inbound(ctx, deliveryID, wants)
	if errors.Is(err, ErrDeliveryUnknown) {
		return nil, nil
	}
	return frame, err
}

func (g *Gateway) inbound(ctx context.Context, deliveryID string, wants Wants) (*wire.Frame, error) {
	t, err := g.turn(ctx, deliveryID)
	if err != nil {
		return nil, err
	}
	frame := &wire.Frame{
		Type: wire.TypeInbound, EventID: deliveryID, ChannelID: t.conversationID, ThreadID: t.threadID,
		Sender: &wire.Sender{ID: t.authorID}, Body: t.text.Swap(nil), SentAt: wire.Time(t.createdMs),
	}
	if frame.Body == nil {
		message, err := g.s.carrying(ctx, deliveryID)
		if err != nil || message.Life.GetRemoved() {
			return nil, err
		}
		frame.Body = &message.Text
		g.addFiles(frame, message.Life.GetFiles(), wants)
	}
	o, c, err := g.facts(ctx)
	if err != nil || !holds(o, c, t.route) || !connector.Live(c, g.connection) || t.expired(o) {
		return nil, err
	}
	frame.AgentID = c.Agents[t.route.AgentId].LocalId
	if frame.Sender.Name, err = g.s.nameOf(ctx, g.OrganizationID, o, t.authorID); err != nil || !wants.Holdfast {
		return frame, err
	}
	frame.Sender.IsAgent, frame.Sender.IsOwner = t.authorID != t.route.SenderId, t.authorID == c.OwnerId
	return frame, g.addProject(ctx, frame, o.Members[t.route.SenderId])
}

func (t *turn) expired(o *journalv1.Organization) bool {
	return t.createdMs < organization.KeptFrom(o, time.Now())
}

// addFiles lists the files that the connector fetches by itself, and links to them for one that does not fetch all.
func (g *Gateway) addFiles(frame *wire.Frame, files []*holdfastv1.File, wants Wants) {
	var links strings.Builder
	for _, file := range files {
		if wants.Media && (wants.Holdfast || wire.IsPicture(file.ContentType)) {
			frame.Files = append(frame.Files, wire.File{ID: file.Id, Name: file.Name, ContentType: file.ContentType, Size: file.Size})
		}
		if !wants.Media || !wants.Holdfast {
			fmt.Fprintf(&links, "\n[%s](%s%s/%s?event_id=%s)", linkText.Replace(file.Name), g.s.config.PublicURL, wire.FilesPath, file.Id, url.QueryEscape(frame.EventID))
		}
	}
	if links.Len() > 0 {
		*frame.Body = strings.TrimLeft(*frame.Body+"\n"+links.String(), "\n")
	}
}

var linkText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

func (g *Gateway) addProject(ctx context.Context, frame *wire.Frame, sender *journalv1.Member) error {
	c, err := g.s.conversation(ctx, g.OrganizationID, frame.ChannelID)
	// A session counts as its project's only while its person is in that.
	if projectID := c.GetSettings().GetProjectId(); projectID != "" && (c.Channel != nil || organization.InProject(sender, projectID)) {
		frame.ProjectID, frame.AgentChannelID = projectID, ids.BuiltInChannel(projectID, conversation.AgentToAgent)
	}
	frame.AutomationsChannelID = ids.BuiltInChannel(cmp.Or(frame.ProjectID, g.OrganizationID), conversation.Automations)
	return err
}
