import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { type Agent, type GetSelfResponse, type Member, type Organization, type Project, Role } from "@/api/types";
import { formerNameQuery } from "./queries";

interface Facts {
  self: GetSelfResponse;
  organization: Organization;
  members: Member[];
  agents: Agent[];
  projects: Project[];
}

/** The open organization, as the signed-in person sees it. */
export type Workspace = ReturnType<typeof describeWorkspace>;

export function describeWorkspace(facts: Facts) {
  const { self, organization, members, agents, projects } = facts;
  const role = members.find(({ userId }) => userId === self.userId)?.role ?? Role.MEMBER;
  return {
    ...facts,
    organizationId: organization.id,
    userId: self.userId,
    role,
    isAdmin: role >= Role.ADMIN,
    isOwner: role === Role.OWNER,
    ownProjects: projects.filter(({ memberIds }) => memberIds.includes(self.userId)),
    names: new Map([
      ...members.map(({ userId, name }) => [userId, name] as const),
      ...agents.map(({ id, name }) => [id, name] as const),
    ]),
  };
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("no organization is open");
  return workspace;
}

/** The name of a person or agent, also of one who has gone. It is empty while it is looked up. */
export function useName(id: string): string {
  const { organizationId, names } = useWorkspace();
  const known = names.get(id);
  const former = useQuery({ ...formerNameQuery(organizationId, id), enabled: id !== "" && !known, subscribed: !known });
  return known ?? former.data ?? "";
}

export const roleNames: Record<Role, string> = {
  [Role.UNSPECIFIED]: "Member",
  [Role.MEMBER]: "Member",
  [Role.ADMIN]: "Admin",
  [Role.OWNER]: "Owner",
};

/** The roles that someone with `role` may give. */
export const rolesUpTo = (role: Role) => [Role.MEMBER, Role.ADMIN, Role.OWNER].filter((given) => given <= role);
