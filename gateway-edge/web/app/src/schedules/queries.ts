import { createClient } from "@connectrpc/connect";
import { queryOptions } from "@tanstack/react-query";
import { listAll, transport } from "@/api/client";
import { workKey } from "@/data/work";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { ScheduleService } from "@/gen/holdfast/v1/schedule_pb";
import { byName } from "@/lib/text";

export const scheduleApi = createClient(ScheduleService, transport);

export const schedulesQuery = (organizationId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.SCHEDULE, "list"),
    async queryFn() {
      const pages = await listAll(scheduleApi.listSchedules, (page) => [page], organizationId);
      return { schedules: pages.flatMap((page) => page.schedules), schedulesMax: pages[0]?.schedulesMax ?? 0 };
    },
  });

export const scheduleQuery = (organizationId: string, scheduleId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.SCHEDULE, scheduleId),
    async queryFn() {
      const request = { organizationId, scheduleId };
      const [{ schedule }, { runs }] = await Promise.all([
        scheduleApi.getSchedule(request),
        scheduleApi.listScheduleRuns(request),
      ]);
      if (!schedule) throw new Error("the server gave no schedule");
      return { schedule, runs };
    },
  });

export const templatesQuery = (organizationId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.TEMPLATE),
    queryFn: async () =>
      (await listAll(scheduleApi.listTemplates, (page) => page.templates, organizationId)).sort(byName),
  });
