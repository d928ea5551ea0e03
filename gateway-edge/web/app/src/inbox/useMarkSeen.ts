import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { inboxApi, inboxQuery } from "@/data/work";
import { useWorkspace } from "@/data/workspace";
import { useAttention } from "@/lib/hooks";

/** Marks what the inbox says about a schedule, event or task as read, while the person looks at that. */
export function useMarkSeen(id: string) {
  const { organizationId } = useWorkspace();
  const { data } = useQuery(inboxQuery(organizationId));
  const looking = useAttention();
  useEffect(() => {
    const numbers = data?.notifications.flatMap(({ subjectId, read, number }) =>
      subjectId === id && !read ? number : [],
    );
    // After a failure they stay unread, which loses nothing.
    if (looking && numbers?.length) inboxApi.markNotificationsRead({ organizationId, numbers }).catch(() => {});
  }, [data, looking, id, organizationId]);
}
