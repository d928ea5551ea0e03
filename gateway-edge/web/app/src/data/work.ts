import { createClient } from "@connectrpc/connect";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { transport } from "@/api/client";
import { NotificationService, WorkKind, type WorkPush } from "@/gen/holdfast/v1/notification_pb";
import { cache, readAgain, readInBursts } from "./cache";
import { useWorkspace } from "./workspace";

// All that the first load knows of schedules, events and tasks: when to read them again, and the inbox.

export const workKey = (organizationId: string, kind: WorkKind, ...rest: unknown[]) => [
  organizationId,
  "work",
  kind,
  ...rest,
];

export const inboxApi = createClient(NotificationService, transport);

export const inboxQuery = (organizationId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.NOTIFICATION),
    queryFn: () => inboxApi.listNotifications({ organizationId }),
  });

export const useInboxCount = () => useQuery(inboxQuery(useWorkspace().organizationId)).data?.unreadCount ?? 0;

const reread = (organizationId: string, kind: WorkKind) =>
  readInBursts(`${organizationId} ${kind}`, () => readAgain(workKey(organizationId, kind)));

export function followWork({ kind, id }: WorkPush, organizationId: string) {
  void reread(organizationId, kind);
  // The inbox shows present titles, and nothing that is deleted.
  if (cache.getQueryData(inboxQuery(organizationId).queryKey)?.notifications.some(({ subjectId }) => subjectId === id))
    void reread(organizationId, WorkKind.NOTIFICATION);
}
