import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import { explain } from "@/api/errors";
import { enter } from "@/data/session";
import { useWindowEvent } from "@/lib/hooks";
import { nextPath } from "@/lib/paths";
import { Field } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { Loading } from "@/ui/states";
import { Card } from "./Card";
import { EmailField, SingleSignOn } from "./fields";

const linkedToken = () => new URLSearchParams(location.hash.slice(1)).get("token")?.trim() ?? "";

export function SignIn({ ssoName }: { ssoName: string }) {
  const [query] = useSearchParams();
  const next = nextPath(query.get("next"));
  const [token, setToken] = useState(linkedToken);
  // A link that is pasted while this page is open does not load it anew.
  useWindowEvent("hashchange", () => setToken(linkedToken()));
  const link = useQuery({
    queryKey: ["sign-in link", token],
    queryFn() {
      history.replaceState(null, "", "/signin"); // The token must not stay in the history.
      return enter(token, next).then(() => true);
    },
    enabled: token !== "",
  });
  if (token && !link.error) return <Loading />;

  const problem = link.error ?? query.get("error");
  return (
    <Card
      title="Sign in to Holdfast"
      footer="Forgot your password, or have no account? Ask an Owner of your organization for a link."
    >
      {problem && <Note tone="danger">{explain(problem)}</Note>}
      <SingleSignOn name={ssoName} query={{ next }} />
      <Form
        layout="card"
        submit="Sign in"
        onSubmit={async (value) =>
          enter((await api.accounts.signIn({ email: value("email"), password: value("password") })).token, next)
        }
      >
        <EmailField autoFocus />
        <Field label="Password" name="password" type="password" autoComplete="current-password" />
      </Form>
    </Card>
  );
}
