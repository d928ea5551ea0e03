let returned = false;

addEventListener("popstate", () => (returned = true));
// The router makes this event.
addEventListener("pushState", () => (returned = false));

/** Whether Back or Forward led to this page. */
export const hasReturned = () => returned;
