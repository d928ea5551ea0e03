import { Folder, Pencil, Users } from "lucide-react";
import { useEffect } from "react";
import { api } from "@/api/client";
import type { Project } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { Roster } from "@/dialogs/Roster";
import { count } from "@/lib/format";
import { dialogs } from "@/shell/dialogs";
import { Button } from "@/ui/Button";
import { closeDialog, Dialog, openDialog } from "@/ui/Dialog";
import { askForName } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Menu } from "@/ui/Menu";
import { Block } from "./Block";

export default function Projects() {
  const { projects } = useWorkspace();
  const create = (
    <Button look="primary" onClick={() => dialogs.project({})}>
      New project
    </Button>
  );
  return (
    <Block
      title="Projects"
      description="A project has its own people and channels, and agents can be shared with it."
      action={create}
    >
      <List label="Projects" empty="You are in no project yet.">
        {projects.map((project) => (
          <Row key={project.id} project={project} />
        ))}
      </List>
    </Block>
  );
}

function Row({ project: { id: projectId, name, memberIds, creatorId } }: { project: Project }) {
  const { organizationId, userId, isAdmin } = useWorkspace();
  const rename = () =>
    askForName("Rename project", name, (name) => api.projects.renameProject({ organizationId, projectId, name }));
  return (
    <ListRow picture={<Folder className="text-muted" />} title={name} detail={count(memberIds.length, "member")}>
      <Button onClick={() => openDialog(<MembersDialog projectId={projectId} />)}>
        <Users /> Members
      </Button>
      <Menu
        trigger={`Actions for ${name}`}
        groups={[[(isAdmin || creatorId === userId) && { label: "Rename", icon: Pencil, run: rename }]]}
      />
    </ListRow>
  );
}

function MembersDialog({ projectId }: { projectId: string }) {
  const { organizationId, projects, members, isAdmin, userId: self } = useWorkspace();
  const project = projects.find(({ id }) => id === projectId);
  useEffect(() => (project ? undefined : closeDialog()), [project]);
  if (!project) return null;
  return (
    <Dialog
      title={`Members of ${project.name}`}
      description="They read its open channels, and can talk to the agents that are shared with it."
    >
      <Roster
        memberIds={project.memberIds}
        candidates={members}
        mayRemoveOthers={isAdmin || project.creatorId === self}
        add={(userId) => api.projects.addProjectMember({ organizationId, projectId, userId })}
        remove={(userId) => api.projects.removeProjectMember({ organizationId, projectId, userId })}
      />
    </Dialog>
  );
}
