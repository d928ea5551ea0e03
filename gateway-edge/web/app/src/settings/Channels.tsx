import { Link } from "wouter";
import type { Conversation } from "@/api/types";
import { ConversationIcon } from "@/chat/ConversationIcon";
import { ConversationMenu } from "@/chat/ConversationMenu";
import { isChannel, useConversations, useTitle } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { byName } from "@/lib/text";
import { dialogs } from "@/shell/dialogs";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { Block } from "./Block";

export default function Channels() {
  const all = useConversations().toSorted((a, b) => a.projectId.localeCompare(b.projectId) || byName(a, b));
  const archived = all.filter((conversation) => conversation.archived);
  const rows = (list: Conversation[]) =>
    list.map((conversation) => <Row key={conversation.id} conversation={conversation} />);
  const create = (
    <Button look="primary" onClick={() => dialogs.channel({})}>
      New channel
    </Button>
  );
  return (
    <>
      <Block title="Channels" description="A channel’s creator, Owners and Admins can change it." action={create}>
        <List label="Channels" empty="There are no channels.">
          {rows(all.filter((conversation) => isChannel(conversation) && !conversation.archived))}
        </List>
      </Block>
      {archived.length > 0 && (
        <Block title="Archived" description="These channels and sessions can still be read and searched.">
          <List label="Archived">{rows(archived)}</List>
        </Block>
      )}
    </>
  );
}

function Row({ conversation }: { conversation: Conversation }) {
  const { organizationId, projects } = useWorkspace();
  const title = useTitle(conversation);
  const project = projects.find(({ id }) => id === conversation.projectId);
  return (
    <ListRow
      picture={<ConversationIcon conversation={conversation} />}
      title={
        <Link href={paths.conversation(organizationId, conversation.id)} className="hover:underline">
          {title}
        </Link>
      }
      badge={project && <Badge>{project.name}</Badge>}
      detail={conversation.topic}
    >
      <ConversationMenu conversation={conversation} label={`Actions for ${title}`} />
    </ListRow>
  );
}
