import { api } from "@/api/client";
import { type Conversation, Role } from "@/api/types";
import { showConversation } from "@/data/conversations";
import { rolesUpTo, useWorkspace } from "@/data/workspace";
import { Choice, Field, Select } from "@/ui/Field";
import { FormDialog, type Values } from "@/ui/Form";
import { ProjectSelect } from "./ProjectSelect";

const posters: Partial<Record<Role, string>> = {
  [Role.MEMBER]: "Everyone",
  [Role.ADMIN]: "Owners and Admins",
  [Role.OWNER]: "Owners",
};

/** Creates a channel, or changes the one that it is given. */
export default function ChannelDialog({
  conversation,
  projectId,
}: {
  conversation?: Conversation;
  projectId?: string;
}) {
  const { organizationId, role } = useWorkspace();
  const mayChoosePosters = role > Role.MEMBER && role >= (conversation?.postingRole ?? Role.MEMBER);

  async function save(value: Values) {
    const fields = {
      organizationId,
      name: value("name"),
      topic: value("topic"),
      postingRole: mayChoosePosters ? Number(value("posters")) : undefined,
    };
    if (conversation) {
      await api.chat.updateConversation({
        ...fields,
        conversationId: conversation.id,
        historyClosedToAgents: !value("history"),
      });
    } else {
      showConversation(
        organizationId,
        await api.chat.createChannel({ ...fields, private: Boolean(value("private")), projectId: value("project") }),
      );
    }
  }

  return (
    <FormDialog
      title={conversation ? "Edit channel" : "New channel"}
      submit={conversation ? "Save" : "Create channel"}
      onSubmit={save}
    >
      <Field label="Name" name="name" defaultValue={conversation?.name} placeholder="launch-plans" />
      <Field label="Topic" name="topic" defaultValue={conversation?.topic} placeholder="Optional" required={false} />
      {!conversation && <ProjectSelect defaultValue={projectId} />}
      {mayChoosePosters && (
        <Select label="Who can post" name="posters" defaultValue={conversation?.postingRole}>
          {rolesUpTo(role).map((least) => (
            <option key={least} value={least}>
              {posters[least]}
            </option>
          ))}
        </Select>
      )}
      {conversation ? (
        <Choice
          name="history"
          label="Agents may read its history"
          hint="Otherwise they get only the messages that wake them."
          defaultChecked={!conversation.historyClosedToAgents}
        />
      ) : (
        <Choice name="private" label="Private" hint="Only the people who are added can read it." />
      )}
    </FormDialog>
  );
}
