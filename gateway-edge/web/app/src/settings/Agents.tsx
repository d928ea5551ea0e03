import { useWorkspace } from "@/data/workspace";

import { dialogs } from "@/shell/dialogs";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { FilteredList } from "@/ui/FilteredList";
import { ListRow } from "@/ui/List";
import { Block } from "./Block";
import { sharingOf } from "./sharing";

export default function Agents() {
  const workspace = useWorkspace();
  const { agents, userId, isAdmin } = workspace;
  return (
    <Block
      title="Agent sharing"
      description="A new agent answers only the person who connected it, until they share it."
    >
      <FilteredList items={agents} label="Agents" empty="No agent is connected or shared with you yet.">
        {(agent) => (
          <ListRow
            key={agent.id}
            picture={<Avatar name={agent.name} square />}
            title={agent.name}
            detail={`${sharingOf(agent, workspace)} · Runs on ${agent.connectorName}`}
          >
            {(isAdmin || agent.ownerId === userId) && <Button onClick={() => dialogs.share({ agent })}>Share</Button>}
          </ListRow>
        )}
      </FilteredList>
    </Block>
  );
}
