package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) OpenDirect(ctx context.Context, r *v1.OpenDirectRequest) (*v1.OpenDirectResponse, error) {
	return h.s.OpenDirect(ctx, callerOf(ctx).member, r)
}

func (h handlers) CreateChannel(ctx context.Context, r *v1.CreateChannelRequest) (*v1.CreateChannelResponse, error) {
	return h.s.CreateChannel(ctx, callerOf(ctx).member, r)
}

func (h handlers) AddChannelMember(ctx context.Context, r *v1.AddChannelMemberRequest) (*v1.AddChannelMemberResponse, error) {
	return h.s.AddChannelMember(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveChannelMember(ctx context.Context, r *v1.RemoveChannelMemberRequest) (*v1.RemoveChannelMemberResponse, error) {
	return h.s.RemoveChannelMember(ctx, callerOf(ctx).member, r)
}

func (h handlers) PreviewMessage(ctx context.Context, r *v1.PreviewMessageRequest) (*v1.PreviewMessageResponse, error) {
	return h.s.PreviewMessage(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListConversations(ctx context.Context, r *v1.ListConversationsRequest) (*v1.ListConversationsResponse, error) {
	return h.s.ListConversations(ctx, callerOf(ctx).member, r)
}

func (h handlers) SendMessage(ctx context.Context, r *v1.SendMessageRequest) (*v1.SendMessageResponse, error) {
	return h.s.Send(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListMessages(ctx context.Context, r *v1.ListMessagesRequest) (*v1.ListMessagesResponse, error) {
	return h.s.ListMessages(ctx, callerOf(ctx).member, r)
}

func (h handlers) TraceMessage(ctx context.Context, r *v1.TraceMessageRequest) (*v1.TraceMessageResponse, error) {
	return h.s.Trace(ctx, callerOf(ctx).member, r)
}

func (h handlers) RetryDelivery(ctx context.Context, r *v1.RetryDeliveryRequest) (*v1.RetryDeliveryResponse, error) {
	return h.s.Retry(ctx, callerOf(ctx).member, r)
}

func (h handlers) StopDelivery(ctx context.Context, r *v1.StopDeliveryRequest) (*v1.StopDeliveryResponse, error) {
	return h.s.Stop(ctx, callerOf(ctx).member, r)
}

func (h handlers) CreateSession(ctx context.Context, r *v1.CreateSessionRequest) (*v1.CreateSessionResponse, error) {
	return h.s.CreateSession(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetConversation(ctx context.Context, r *v1.GetConversationRequest) (*v1.GetConversationResponse, error) {
	return h.s.GetConversation(ctx, callerOf(ctx).member, r)
}

func (h handlers) UpdateConversation(ctx context.Context, r *v1.UpdateConversationRequest) (*v1.UpdateConversationResponse, error) {
	return h.s.UpdateConversation(ctx, callerOf(ctx).member, r)
}

func (h handlers) EditMessage(ctx context.Context, r *v1.EditMessageRequest) (*v1.EditMessageResponse, error) {
	return h.s.EditMessage(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveMessage(ctx context.Context, r *v1.RemoveMessageRequest) (*v1.RemoveMessageResponse, error) {
	return h.s.RemoveMessage(ctx, callerOf(ctx).member, r)
}

func (h handlers) SetReaction(ctx context.Context, r *v1.SetReactionRequest) (*v1.SetReactionResponse, error) {
	return h.s.SetReaction(ctx, callerOf(ctx).member, r)
}

func (h handlers) MarkRead(ctx context.Context, r *v1.MarkReadRequest) (*v1.MarkReadResponse, error) {
	return h.s.MarkRead(ctx, callerOf(ctx).member, r)
}

func (h handlers) SetNotificationLevel(ctx context.Context, r *v1.SetNotificationLevelRequest) (*v1.SetNotificationLevelResponse, error) {
	return h.s.SetNotificationLevel(ctx, callerOf(ctx).member, r)
}

func (h handlers) SearchMessages(ctx context.Context, r *v1.SearchMessagesRequest) (*v1.SearchMessagesResponse, error) {
	return h.s.SearchMessages(ctx, callerOf(ctx).member, r)
}
