import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { GetSelfResponse } from "@/api/types";
import { readAgain } from "@/data/cache";
import { agentsQuery, conversationsQuery, membersQuery, organizationQuery, projectsQuery } from "@/data/queries";
import { describeWorkspace, WorkspaceContext } from "@/data/workspace";
import { DialogHost } from "@/ui/Dialog";
import { Failure, Loading } from "@/ui/states";
import { Shell } from "./Shell";

/** Reads what every page needs to know of an organization, and then shows it. */
export function Organization({ id, self }: { id: string; self: GetSelfResponse }) {
  const organization = useQuery(organizationQuery(id));
  const members = useQuery(membersQuery(id));
  const agents = useQuery(agentsQuery(id));
  const projects = useQuery(projectsQuery(id));
  const conversations = useQuery({ ...conversationsQuery(id), select: () => true });

  const workspace = useMemo(
    () =>
      organization.data &&
      members.data &&
      agents.data &&
      projects.data &&
      describeWorkspace({
        self,
        organization: organization.data,
        members: members.data,
        agents: agents.data,
        projects: projects.data,
      }),
    [self, organization.data, members.data, agents.data, projects.data],
  );

  if (!workspace || !conversations.data) {
    const error = [organization, members, agents, projects, conversations].find((query) => query.error)?.error;
    return error ? <Failure error={error} retry={() => void readAgain()} /> : <Loading />;
  }
  return (
    <WorkspaceContext value={workspace}>
      <Shell />
      <DialogHost />
    </WorkspaceContext>
  );
}
