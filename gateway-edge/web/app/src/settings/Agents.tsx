import { type Agent, ShareScope } from "@/api/types";
import { useWorkspace, type Workspace } from "@/data/workspace";
import { formatNames } from "@/lib/format";
import { dialogs } from "@/shell/dialogs";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { Block } from "./Block";

export function sharingOf({ scope, projectIds }: Agent, { projects }: Workspace): string {
  if (scope === ShareScope.ORGANIZATION) return "Shared with everyone";
  if (scope !== ShareScope.PROJECT) return "Only you can talk to it";
  return `Shared with ${formatNames(projectIds.map((id) => projects.find((project) => project.id === id)?.name ?? "another project"))}`;
}

export default function Agents() {
  const workspace = useWorkspace();
  const { agents, userId, isAdmin } = workspace;
  return (
    <Block
      title="Agent sharing"
      description="A new agent answers only the person who connected it, until they share it."
    >
      <List label="Agents" empty="No agent is connected or shared with you yet.">
        {agents.map((agent) => (
          <ListRow
            key={agent.id}
            picture={<Avatar name={agent.name} square />}
            title={agent.name}
            detail={`${sharingOf(agent, workspace)} · Runs on ${agent.connectorName}`}
          >
            {(isAdmin || agent.ownerId === userId) && <Button onClick={() => dialogs.share({ agent })}>Share</Button>}
          </ListRow>
        ))}
      </List>
    </Block>
  );
}
