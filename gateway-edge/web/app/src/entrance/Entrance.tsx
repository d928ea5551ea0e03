import { useQuery } from "@tanstack/react-query";
import { Route, Switch } from "wouter";
import { serverQuery } from "@/data/queries";
import { Loaded } from "@/ui/states";
import { Join } from "./Join";
import { Reset } from "./Reset";
import { Setup } from "./Setup";
import { SignIn } from "./SignIn";

/** The pages that need no sign-in. */
export default function Entrance() {
  return (
    <Loaded query={useQuery(serverQuery)}>
      {({ needsSetup, ssoName }) =>
        needsSetup ? (
          <Setup />
        ) : (
          <Switch>
            <Route path="/join">
              <Join ssoName={ssoName} />
            </Route>
            <Route path="/reset" component={Reset} />
            <Route>
              <SignIn ssoName={ssoName} />
            </Route>
          </Switch>
        )
      }
    </Loaded>
  );
}
