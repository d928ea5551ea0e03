import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { listAll } from "@/api/client";
import { serverNow } from "@/api/clock";
import { byName } from "@/lib/text";
import { health } from "./client";
import { keys } from "./pushes";

// Load, and turns in other people's conversations, are not pushed. They are read whenever someone comes to look.
const onEachLook = { refetchOnMount: "always", refetchOnWindowFocus: "always" } as const;

export const gatewayHealthQuery = (organizationId: string) =>
  queryOptions({
    queryKey: [...keys.health(organizationId), "gateways"],
    queryFn: async () => {
      const list = (request: object) => health.listGateways({ ...request, withUptime: true });
      const gateways = await listAll(list, (page) => page.gateways, organizationId);
      return { gateways: gateways.sort(byName), readAt: serverNow() };
    },
    ...onEachLook,
  });

export const agentsHealthQuery = (organizationId: string, hours: number) =>
  queryOptions({
    queryKey: [...keys.health(organizationId), "agents", hours],
    queryFn: async () => {
      const list = (request: object) => health.listAgentHealth({ ...request, hours });
      return (await listAll(list, (page) => page.agents, organizationId)).sort(byName);
    },
    placeholderData: keepPreviousData,
    ...onEachLook,
  });

export const agentHealthQuery = (organizationId: string, agentId: string, hours: number) =>
  queryOptions({
    queryKey: [...keys.health(organizationId), "agent", agentId, hours],
    queryFn: () => health.getAgentHealth({ organizationId, agentId, hours }),
    placeholderData: keepPreviousData,
    ...onEachLook,
  });
