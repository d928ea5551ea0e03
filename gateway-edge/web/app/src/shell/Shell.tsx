import { Compass } from "lucide-react";
import { Suspense } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { ChannelPurpose } from "@/api/types";
import { ConversationPage } from "@/chat/ConversationPage";
import { useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { Boundary, Empty, Loading } from "@/ui/states";
import { banners } from "./banners";
import { Drawer } from "./Drawer";
import { lastConversation } from "./lastVisit";
import { PageHeader } from "./PageHeader";
import { pages } from "./pages";
import { useShortcuts } from "./useShortcuts";

export function Shell() {
  const [location] = useLocation();
  useShortcuts();
  return (
    <div className="flex min-h-0 flex-1">
      <button
        type="button"
        className="button floating fixed top-2 left-2 not-focus:sr-only"
        onClick={() => (document.querySelector("textarea") ?? document.querySelector("main"))?.focus()}
      >
        Skip to content
      </button>
      <Drawer />
      <main
        tabIndex={-1}
        className="flex min-w-0 flex-1 flex-col overflow-clip bg-surface outline-none md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-xs"
      >
        {Object.entries(banners).map(([name, Banner]) => (
          <Banner key={name} />
        ))}
        <Boundary key={location.split("/")[3]}>
          <Suspense fallback={<Loading />}>
            <Switch>
              <Route path="/o/:organization" component={Home} />
              <Route path="/o/:organization/c/:id">{({ id }) => <ConversationPage id={id} />}</Route>
              {pages.map(({ path, component: Page }) => (
                <Route key={path} path={`/o/:organization/${path}/*?`}>
                  <Page />
                </Route>
              ))}
              <Route component={Nowhere} />
            </Switch>
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

function Home() {
  const { organizationId, userId } = useWorkspace();
  const conversations = useConversations();
  const last = lastConversation(userId, organizationId);
  const home =
    conversations.find(({ id }) => id === last) ??
    conversations.find(({ purpose, projectId }) => purpose === ChannelPurpose.GENERAL && !projectId) ??
    conversations[0];
  return home ? <Redirect to={paths.conversation(organizationId, home.id)} replace /> : <Nowhere />;
}

function Nowhere() {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty icon={Compass} title="There is nothing at this address">
        Pick a conversation from the sidebar.
      </Empty>
    </>
  );
}
