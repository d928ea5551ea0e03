// The server gives the app for /, /signin, /setup, /join, /reset and everything under /o/.

export interface Place {
  message?: string;
  thread?: string;
}

export const paths = {
  organization: (organizationId: string) => `/o/${organizationId}`,
  page: (organizationId: string, page: string) => `/o/${organizationId}/${page}`,
  settings: (organizationId: string, section: string) => `/o/${organizationId}/settings/${section}`,

  conversation(organizationId: string, conversationId: string, place: Place = {}) {
    const query = String(new URLSearchParams(Object.entries(place).filter(([, id]) => id)));
    return `/o/${organizationId}/c/${conversationId}${query && `?${query}`}`;
  },

  message(organizationId: string, message: { id: string; conversationId: string; threadId: string }) {
    return paths.conversation(organizationId, message.conversationId, {
      thread: message.threadId,
      message: message.id,
    });
  },
};

/** Where to go after signing in. Only a page of the app will do. */
export function nextPath(wanted: string | null): string {
  return wanted?.startsWith("/o/") ? wanted : "/";
}
