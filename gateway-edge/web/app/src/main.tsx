import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { cache, restoreCache } from "./data/cache";
import { selfQuery } from "./data/queries";
import { followOtherTabs } from "./data/session";
import { applyTheme } from "./lib/theme";
import { startWorker } from "./lib/worker";
import "./styles/index.css";

applyTheme();
restoreCache();
followOtherTabs(cache.getQueryData(selfQuery.queryKey)?.userId);
startWorker();

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
