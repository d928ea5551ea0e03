import type { MessageInitShape } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { queryOptions } from "@tanstack/react-query";
import { listAll, transport } from "@/api/client";
import { workKey } from "@/data/work";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { type TaskDetailsSchema, TaskService, TaskStatus } from "@/gen/holdfast/v1/task_pb";
import { changing } from "@/work/changes";

export const taskApi = createClient(TaskService, transport);

export const openStatuses = [TaskStatus.OPEN, TaskStatus.IN_PROGRESS];
const closedStatuses = [TaskStatus.DONE, TaskStatus.CANCELLED];

export const tasksQuery = (organizationId: string, open: boolean, assigneeId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.TASK, "list", open, assigneeId),
    queryFn: () =>
      listAll(
        (page) => taskApi.listTasks({ ...page, assigneeId, statuses: open ? openStatuses : closedStatuses }),
        (page) => page.tasks,
        organizationId,
      ),
  });

export const taskQuery = (organizationId: string, taskId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.TASK, taskId),
    async queryFn() {
      const request = { organizationId, taskId };
      const [{ task }, { runs }] = await Promise.all([taskApi.getTask(request), taskApi.listTaskRuns(request)]);
      if (!task?.details) throw new Error("the server gave no task");
      return { task, details: task.details, runs };
    },
  });

export function updateTask(
  organizationId: string,
  taskId: string,
  details: MessageInitShape<typeof TaskDetailsSchema>,
  paths: string[],
) {
  const call = taskApi.updateTask({ organizationId, taskId, details, updateMask: { paths } });
  return changing(organizationId, WorkKind.TASK, call);
}

export const setStatus = (organizationId: string, taskId: string, status: TaskStatus) =>
  updateTask(organizationId, taskId, { status }, ["status"]);
