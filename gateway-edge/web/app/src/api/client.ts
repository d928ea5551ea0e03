import { createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { watchServerClock } from "./clock";
import { isHidden, isSignedOut } from "./errors";
import { AccountService, ChatService, ConnectorService, OrganizationService, ProjectService } from "./types";

/** Fires "refused" when a call says that the person may have lost their sign-in or a membership. */
export const access = new EventTarget();

/** The person whom this page shows. The server ignores anyone else's cookie in a request that names them. */
export const shown = { userId: "" };

export const userHeader = "Holdfast-User";

const asksWhose = ({ method }: { method: unknown }) => method === AccountService.method.getSelf;

const nameUser: Interceptor = (next) => (request) => {
  if (!asksWhose(request)) request.header.set(userHeader, shown.userId);
  return next(request);
};

const watchAccess: Interceptor = (next) => (request) =>
  next(request).catch((error: unknown) => {
    if (!asksWhose(request) && (isHidden(error) || isSignedOut(error))) access.dispatchEvent(new Event("refused"));
    throw error;
  });

export const transport = createConnectTransport({
  baseUrl: "/",
  useBinaryFormat: true,
  defaultTimeoutMs: 30_000,
  interceptors: [nameUser, watchServerClock, watchAccess],
});

export const api = {
  accounts: createClient(AccountService, transport),
  chat: createClient(ChatService, transport),
  connectors: createClient(ConnectorService, transport),
  organizations: createClient(OrganizationService, transport),
  projects: createClient(ProjectService, transport),
};

/** Reads every page of a list. */
export async function listAll<Answer extends { nextPageToken: string }, Item>(
  list: (request: { organizationId: string; pageSize: number; pageToken: string }) => Promise<Answer>,
  itemsOf: (answer: Answer) => Item[],
  organizationId: string,
): Promise<Item[]> {
  const items: Item[] = [];
  let pageToken = "";
  do {
    const answer = await list({ organizationId, pageSize: 1000, pageToken });
    items.push(...itemsOf(answer));
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return items;
}
