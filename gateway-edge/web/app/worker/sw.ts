// Lets the app open while its server is out of reach, and leads a click on a notification to its message.
// It keeps the app's own files and nothing else.
declare const self: ServiceWorkerGlobalScope;

/** What this build needs in order to start. The build fills it in. */
declare const SHELL_FILES: string[];

const cacheName = "shell";

self.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(cacheName)
      .then((cache) => cache.addAll(SHELL_FILES))
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener("activate", (event) => {
  event.waitUntil(dropOlderBuilds().then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.mode === "navigate" && (pathname === "/" || pathname.startsWith("/o/"))) {
    event.respondWith(freshPage(request));
  } else if (pathname !== "/" && SHELL_FILES.includes(pathname)) {
    event.respondWith(kept(pathname).then((response) => response ?? fetch(request)));
  }
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(String(event.notification.data)));
});

function kept(path: string) {
  return caches.match(path, { ignoreVary: true });
}

async function freshPage(request: Request) {
  const response = await fetch(request).catch(() => Response.error());
  // A proxy answers for a server that is down.
  const away = response.type === "error" || response.status >= 500;
  return (away && (await kept("/"))) || response;
}

async function dropOlderBuilds() {
  const cache = await caches.open(cacheName);
  const older = (await cache.keys()).filter(({ url }) => !SHELL_FILES.includes(new URL(url).pathname));
  await Promise.all(older.map((request) => cache.delete(request)));
}

async function show(path: string) {
  const [tab] = await self.clients.matchAll({ type: "window" });
  tab?.postMessage(path);
  await (tab ? tab.focus() : self.clients.openWindow(path));
}

export type {};
