import { type DescMessage, fromJsonString, type MessageShape } from "@bufbuild/protobuf";
import { ChangeKind, ChangePushSchema, ChipPushSchema, MessagePushSchema } from "@/api/types";
import { readAgain } from "@/data/cache";
import { rereadConversation } from "@/data/conversations";
import { catchUpFeeds, forEachFeed } from "@/data/feeds";
import { followWork } from "@/data/work";
import { WorkPushSchema } from "@/gen/holdfast/v1/notification_pb";
import { onAlertPush, onHealthPush } from "@/health/pushes";
import { notifyOf, notifyOfInbox, withdrawNotification } from "./notifications";

type Handler = (organizationId: string, json: string) => void;

function topic<Schema extends DescMessage>(
  schema: Schema,
  handle: (push: MessageShape<Schema>, organizationId: string) => void,
): Handler {
  return (organizationId, json) => handle(fromJsonString(schema, json, { ignoreUnknownFields: true }), organizationId);
}

/** What each push does, by the end of its subject. After a reconnect every query is read again anyway. */
export const topics: Record<string, Handler | undefined> = {
  messages: topic(MessagePushSchema, (push, organizationId) => {
    const { message, changed } = push;
    if (!message) return;
    forEachFeed(message.conversationId, (feed) => feed.push(push));
    if (!changed || message.removed) void rereadConversation(organizationId, message.conversationId);
    if (message.removed) {
      void readAgain([organizationId, "search"]);
      void withdrawNotification(message);
    }
  }),

  chips: topic(ChipPushSchema, (push, organizationId) => {
    forEachFeed(push.conversationId, (feed) => feed.push(push));
    void readAgain([organizationId, "trace", push.messageId]);
    onHealthPush(organizationId);
  }),

  health: onHealthPush,
  alerts: onAlertPush,

  notifications: topic(MessagePushSchema, ({ message }, organizationId) => {
    if (message) void notifyOf(organizationId, message);
  }),

  work: topic(WorkPushSchema, (push, organizationId) => {
    followWork(push, organizationId);
    if (push.notificationNumber) notifyOfInbox(organizationId, push.notificationNumber);
  }),

  changes: topic(ChangePushSchema, ({ kind, conversationId }, organizationId) => {
    if (kind === ChangeKind.CONVERSATION) return void rereadConversation(organizationId, conversationId);
    if (kind === ChangeKind.GATEWAYS) return void readAgain([organizationId, "gateways"]);
    void readAgain(["self"]);
    void readAgain([organizationId]);
    catchUpFeeds();
  }),
};
