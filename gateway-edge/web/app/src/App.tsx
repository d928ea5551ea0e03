import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { SignedIn } from "./shell/SignedIn";
import { Boundary, Loading } from "./ui/states";
import { Toaster } from "./ui/toast";

const Entrance = lazy(() => import("./entrance/Entrance"));

export function App() {
  return (
    <div className="flex h-dvh flex-col">
      <Boundary>
        <Suspense fallback={<Loading />}>
          <Switch>
            <Route path={/^\/(signin|setup|join|reset)$/} component={Entrance} />
            <Route component={SignedIn} />
          </Switch>
        </Suspense>
      </Boundary>
      <Toaster />
    </div>
  );
}
