import { load, save } from "@/lib/storage";

export function rememberVisit(userId: string, organizationId: string, conversationId: string) {
  save(`${userId}/visit`, organizationId);
  save(`${userId}/visit/${organizationId}`, conversationId);
}

export const lastOrganization = (userId: string) => load<string>(`${userId}/visit`);

export const lastConversation = (userId: string, organizationId: string) =>
  load<string>(`${userId}/visit/${organizationId}`);
