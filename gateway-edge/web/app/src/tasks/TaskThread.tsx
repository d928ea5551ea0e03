import { MessagesSquare } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Room } from "@/chat/Room";
import { useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import type { Task } from "@/gen/holdfast/v1/task_pb";
import { paths } from "@/lib/paths";
import { TextArea } from "@/ui/Field";
import { Form, type Values } from "@/ui/Form";
import { Empty } from "@/ui/states";
import { changing, newClientId } from "@/work/changes";
import { PanelBody } from "@/work/layout";
import { isAgentId, useConversation } from "@/work/places";
import { taskApi } from "./queries";

export function TaskThread({ task }: { task: Task }) {
  const { organizationId } = useWorkspace();
  const conversation = useConversation(task.threadConversationId);
  const [clientMessageId] = useState(newClientId);
  if (conversation) {
    return (
      <div className="mt-3 flex min-h-0 flex-1 flex-col border-t">
        <p className="border-b bg-sunken px-4 py-1.5 text-xs text-muted md:px-5">
          {isAgentId(task.details?.assigneeId ?? "") && "The agent’s first answer is outside the thread. "}
          <Link
            className="link underline"
            href={paths.conversation(organizationId, conversation.id, { message: task.threadId })}
          >
            Open the conversation
          </Link>
        </p>
        <Room
          key={task.threadId}
          conversation={conversation}
          threadId={task.threadId}
          targetId=""
          placeholder="Reply in thread"
        />
      </div>
    );
  }

  function start(value: Values) {
    const call = taskApi.commentOnTask({ organizationId, taskId: task.id, text: value("text"), clientMessageId });
    return changing(organizationId, WorkKind.TASK, call);
  }

  return (
    <PanelBody>
      <Empty icon={MessagesSquare} title="No thread to show">
        The first comment posts the task as a message, and replies to it.
      </Empty>
      <Form submit="Start the thread" onSubmit={start}>
        <TextArea label="Comment" name="text" required />
      </Form>
    </PanelBody>
  );
}
