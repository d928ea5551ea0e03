import { api } from "@/api/client";
import type { Conversation } from "@/api/types";
import { showConversation } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { Field, Select } from "@/ui/Field";
import { FormDialog, type Values } from "@/ui/Form";
import { ProjectSelect } from "./ProjectSelect";

interface Props {
  conversation?: Conversation;
  agentId?: string;
  projectId?: string;
}

/** Starts a session, or changes the one that it is given. */
export default function SessionDialog({ conversation, agentId, projectId }: Props) {
  const { organizationId, agents } = useWorkspace();

  async function save(value: Values) {
    const fields = { organizationId, title: value("title"), projectId: value("project") };
    if (conversation) await api.chat.updateConversation({ ...fields, conversationId: conversation.id });
    else showConversation(organizationId, await api.chat.createSession({ ...fields, agentId: value("agent") }));
  }

  return (
    <FormDialog
      title={conversation ? "Edit session" : "New session"}
      description="A separate conversation with an agent, for one piece of work. Only you can read it."
      submit={conversation ? "Save" : "Start session"}
      onSubmit={save}
    >
      <Field label="Title" name="title" defaultValue={conversation?.title} placeholder="Plan the migration" />
      {!conversation && (
        <Select label="Agent" name="agent" defaultValue={agentId} required>
          {agents.map(({ id, name, connectorName }) => (
            <option key={id} value={id}>
              {name} ({connectorName})
            </option>
          ))}
        </Select>
      )}
      <ProjectSelect defaultValue={conversation?.projectId ?? projectId} />
    </FormDialog>
  );
}
