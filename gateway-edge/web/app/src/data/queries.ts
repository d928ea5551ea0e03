import { queryOptions } from "@tanstack/react-query";
import { api, listAll } from "@/api/client";
import { byName } from "@/lib/text";
import { remembered } from "./cache";
import { readSelf } from "./session";

// Keys start with the organization, and then with what makes them stale: see live/topics.ts.

export const serverQuery = queryOptions({ queryKey: ["server"], queryFn: () => api.accounts.getServer({}) });

export const selfQuery = queryOptions({ queryKey: ["self"], queryFn: readSelf, ...remembered });

export const organizationQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "organization"],
    queryFn: async () => (await api.organizations.getOrganization({ organizationId })).organization ?? null,
    ...remembered,
  });

export const membersQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "members"],
    queryFn: async () =>
      (await listAll(api.organizations.listMembers, (page) => page.members, organizationId)).sort(byName),
    ...remembered,
  });

export const projectsQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "projects"],
    queryFn: async () =>
      (await listAll(api.projects.listProjects, (page) => page.projects, organizationId)).sort(byName),
    ...remembered,
  });

export const conversationsQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "conversations"],
    queryFn: () => listAll(api.chat.listConversations, (page) => page.conversations, organizationId),
    ...remembered,
  });

export const agentsQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "gateways", "agents"],
    queryFn: async () => (await listAll(api.connectors.listAgents, (page) => page.agents, organizationId)).sort(byName),
    ...remembered,
  });

export const gatewaysQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [organizationId, "gateways", "list"],
    queryFn: async () =>
      (await listAll(api.connectors.listConnectors, (page) => page.connectors, organizationId)).sort(byName),
  });

export const formerNameQuery = (organizationId: string, id: string) =>
  queryOptions({
    queryKey: [organizationId, "name", id],
    queryFn: async () => (await api.organizations.resolveNames({ organizationId, ids: [id] })).names[id] ?? "Unknown",
  });
