import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { type Agent, ShareScope } from "@/api/types";
import { gatewaysQuery } from "@/data/queries";
import { useName, useWorkspace } from "@/data/workspace";
import { CopyBlock } from "@/ui/Copy";
import { Choice, Choices } from "@/ui/Field";
import { FormDialog } from "@/ui/Form";
import { Note } from "@/ui/Note";

const openClawSettings = `session.dmScope: "per-account-channel-peer"
tools.sessions.visibility: "self"
memory.search.rememberAcrossConversations: false`;

export default function ShareDialog({ agent }: { agent: Agent }) {
  const { organizationId, organization, userId, projects } = useWorkspace();
  const [scope, setScope] = useState(agent.scope);
  const gateway = useQuery(gatewaysQuery(organizationId)).data?.find(({ id }) => id === agent.connectorId);
  const own = agent.ownerId === userId;
  const owner = useName(agent.ownerId);
  const offered = projects.filter(
    ({ id, memberIds }) => agent.projectIds.includes(id) || memberIds.includes(agent.ownerId),
  );
  const option = (value: ShareScope) => ({
    type: "radio",
    name: "scope",
    checked: scope === value,
    onChange: () => setScope(value),
    disabled: (!own && value > agent.scope) || (value === ShareScope.PROJECT && offered.length === 0),
  });
  return (
    <FormDialog
      title={`Share ${agent.name}`}
      description={
        own ? "Choose who can talk to it and wake it." : `Only ${owner}, who connected it, can share it more widely.`
      }
      submit="Save"
      onSubmit={(value) =>
        api.connectors.shareAgent({ organizationId, agentId: agent.id, scope, projectIds: value.all("project") })
      }
    >
      <Choices label="Shared with">
        <Choice label={own ? "Only you" : `Only ${owner}`} {...option(ShareScope.SELF)} />
        <Choice label="Some projects" {...option(ShareScope.PROJECT)} />
        {scope === ShareScope.PROJECT && (
          <div className="space-y-2 pl-6.5">
            {offered.map(({ id, name }) => (
              <Choice key={id} name="project" value={id} label={name} defaultChecked={agent.projectIds.includes(id)} />
            ))}
          </div>
        )}
        <Choice label={`Everyone in ${organization.name}`} {...option(ShareScope.ORGANIZATION)} />
      </Choices>
      <Note tone={scope === ShareScope.SELF ? "neutral" : "warn"}>
        A shared agent’s own files and tools are common to everyone who talks to it, so what one person tells it can
        reach another. Only a separate Gateway keeps them apart.
      </Note>
      {gateway?.kind === "" && (
        <div className="space-y-2">
          <p>
            By default, OpenClaw also recalls one person’s direct messages in another’s. To close that, set all of these
            on {gateway.name}:
          </p>
          <CopyBlock text={openClawSettings} what="the settings" />
        </div>
      )}
    </FormDialog>
  );
}
