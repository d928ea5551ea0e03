import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import { startPairing } from "@/connect/pairing";
import { enter } from "@/data/session";
import { paths } from "@/lib/paths";
import { RetentionChoice, retentionOf } from "@/settings/RetentionChoice";
import { Field } from "@/ui/Field";
import { Form, type Values } from "@/ui/Form";
import { Card } from "./Card";
import { EmailField, NewPasswordField } from "./fields";

export function Setup() {
  const linked = useSearchParams()[0].get("token");

  async function setUp(value: Values) {
    const { token, organizationId } = await api.accounts.setup({
      setupToken: linked ?? value("token"),
      email: value("email"),
      password: value("password"),
      name: value("name"),
      organizationName: value("organization"),
    });
    // Setup works only once, so nothing after it may fail the form. The app asks again for what is missing.
    const asOwner = { headers: { Authorization: `Bearer ${token}` } };
    await api.organizations.setRetention({ organizationId, retention: retentionOf(value) }, asOwner).catch(() => {});
    const path = await startPairing({ organizationId, name: "First Gateway" }, asOwner).catch(() =>
      paths.page(organizationId, "connect"),
    );
    await enter(token, path);
  }

  return (
    <Card title="Welcome to Holdfast" lead="Create your organization. You will be its first Owner.">
      <Form layout="card" submit="Create organization" onSubmit={setUp}>
        {!linked && (
          <Field label="Setup token" name="token" hint="It is in the link that the server printed when it started." />
        )}
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Organization" name="organization" autoComplete="organization" autoFocus={Boolean(linked)} />
          <Field label="Your name" name="name" autoComplete="name" />
        </div>
        <EmailField />
        <NewPasswordField />
        <RetentionChoice />
      </Form>
    </Card>
  );
}
