import { useQuery } from "@tanstack/react-query";
import { lazy, useEffect } from "react";
import { Redirect, useRoute } from "wouter";
import { isSignedOut } from "@/api/errors";
import type { GetSelfResponse } from "@/api/types";
import { selfQuery } from "@/data/queries";
import { askToSignIn } from "@/data/session";
import { paths } from "@/lib/paths";
import { useLive } from "@/live/useLive";
import { Loaded, Loading } from "@/ui/states";
import { lastOrganization } from "./lastVisit";
import { Organization } from "./Organization";

const NoOrganization = lazy(() => import("@/entrance/NoOrganization"));

export function SignedIn() {
  const query = useQuery(selfQuery);
  const signedOut = isSignedOut(query.error);
  useEffect(() => (signedOut ? askToSignIn() : undefined), [signedOut]);
  return signedOut ? (
    <Loading />
  ) : (
    <Loaded query={query}>
      {(self) => <Person key={self.userId} self={self} checked={query.isFetchedAfterMount} />}
    </Loaded>
  );
}

/** Until it is `checked`, `self` is what the last visit knew. */
function Person({ self, checked }: { self: GetSelfResponse; checked: boolean }) {
  useLive(self.userId);
  const wanted = useRoute("/o/:id/*?")[1]?.id;
  const ids = self.memberships.map(({ organizationId }) => organizationId);
  if (wanted && ids.includes(wanted)) return <Organization key={wanted} id={wanted} self={self} />;
  if (wanted && !checked) return <Loading />;
  const home = ids.find((id) => id === lastOrganization(self.userId)) ?? ids[0];
  return home ? <Redirect to={paths.organization(home)} replace /> : <NoOrganization self={self} />;
}
