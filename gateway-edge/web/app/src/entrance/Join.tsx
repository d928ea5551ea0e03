import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import { enter } from "@/data/session";
import { paths } from "@/lib/paths";
import { Field } from "@/ui/Field";
import { Form, type Values } from "@/ui/Form";
import { Card } from "./Card";
import { EmailField, NewPasswordField, SingleSignOn } from "./fields";

export function Join({ ssoName }: { ssoName: string }) {
  const code = useSearchParams()[0].get("code");

  async function join(value: Values) {
    const request = {
      code: code ?? value("code"),
      email: value("email"),
      password: value("password"),
      name: value("name"),
    };
    const { token, organizationId } = await api.accounts.acceptInvite(request);
    await enter(token, paths.organization(organizationId));
  }

  return (
    <Card
      title="You’re invited"
      lead="Join your team and its agents on Holdfast."
      footer="Already have an account on this server? Just give its address and password."
    >
      {code && <SingleSignOn name={ssoName} query={{ next: "/", invite: code }} />}
      <Form layout="card" submit="Join" onSubmit={join}>
        {!code && <Field label="Invitation code" name="code" />}
        <Field label="Your name" name="name" autoComplete="name" required={false} autoFocus />
        <EmailField />
        <NewPasswordField />
      </Form>
    </Card>
  );
}
