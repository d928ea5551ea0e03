import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, PowerOff, Webhook as WebhookIcon } from "lucide-react";
import { explain } from "@/api/errors";
import { readAgain } from "@/data/cache";
import { useName, useWorkspace } from "@/data/workspace";
import { showSecret } from "@/dialogs/SecretDialog";
import type { Webhook } from "@/gen/holdfast/v1/health_pb";
import { count, formatRecent, msOf } from "@/lib/format";
import { Block } from "@/settings/Block";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, openDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { confirmThen, Form } from "@/ui/Form";
import { Menu } from "@/ui/Menu";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/states";
import { health } from "./client";
import { keys } from "./pushes";

const calls = {
  "gateway.offline": "A Gateway has been offline for a while.",
  "gateway.recovered": "It is back.",
  "gateway.unwatched": "It was revoked or archived instead.",
  "agent.not_answering": "An agent’s turns keep failing.",
  "fleet.outage": "Many Gateways of one version are offline.",
  "fleet.resolved": "Most of them are back.",
};

export default function WebhookSettings() {
  const { organizationId } = useWorkspace();
  const query = useQuery({
    queryKey: keys.webhook(organizationId),
    queryFn: () => health.getWebhook({ organizationId }),
    // How a call went is not pushed.
    refetchOnMount: "always",
    refetchOnWindowFocus: "always",
  });
  return (
    <>
      <Block title="Alert webhook" description="Posts each alert to a URL, so that you hear of it with the app closed.">
        <Loaded query={query}>
          {({ webhook }) => (webhook ? <Current key={msOf(webhook.setAt)} webhook={webhook} /> : <UrlForm />)}
        </Loaded>
      </Block>
      <Block
        title="What is sent"
        description="Signed JSON, with no message text. A failed call is retried for up to a day."
      >
        <dl className="grid gap-x-6 sm:grid-cols-[auto_1fr] sm:gap-y-2">
          {Object.entries(calls).map(([type, meaning]) => (
            <div key={type} className="contents">
              <dt className="font-mono text-[0.8125rem] leading-5">{type}</dt>
              <dd className="text-muted max-sm:mb-3">{meaning}</dd>
            </div>
          ))}
        </dl>
      </Block>
    </>
  );
}

function UrlForm({ current }: { current?: string }) {
  const { organizationId } = useWorkspace();

  async function save(url: string) {
    const { secret } = await health.setWebhook({ organizationId, url: url.trim() });
    showSecret({
      title: "Signing secret",
      description: "Your receiver checks each call’s signature with it. It is shown only this once.",
      secret,
      what: "the secret",
    });
    await readAgain(keys.webhook(organizationId));
  }

  return (
    <Form
      submit={current ? "Save" : "Turn on"}
      layout={current ? "dialog" : "page"}
      onSubmit={(value) => save(value("url"))}
    >
      <Field
        label="URL"
        name="url"
        inputMode="url"
        autoCapitalize="none"
        spellCheck={false}
        placeholder="https://hooks.example.org/holdfast"
        defaultValue={current}
        hint="Only Owners see it."
      />
    </Form>
  );
}

function Current({ webhook }: { webhook: Webhook }) {
  const { organizationId } = useWorkspace();
  const { url, lastAttemptAt, lastFailure, waitingCalls } = webhook;
  const reread = () => readAgain(keys.webhook(organizationId));
  const test = useMutation({ mutationFn: () => health.testWebhook({ organizationId }), onSettled: reread });
  const failing = test.data?.failure ?? lastFailure;
  const facts = [
    `Set by ${useName(webhook.setById)}`,
    lastAttemptAt && `Last call ${formatRecent(msOf(lastAttemptAt))}`,
    waitingCalls > 0 && `${count(waitingCalls, "call")} waiting`,
  ];

  const change = () =>
    openDialog(
      <Dialog title="Change the webhook" description="Saving makes a new secret, and the old one stops working.">
        <UrlForm current={url} />
      </Dialog>,
    );
  const turnOff = () =>
    confirmThen({
      title: "Turn the webhook off?",
      description: "Its secret and any waiting calls are discarded. Alerts still appear in the app.",
      submit: "Turn off",
      onSubmit: () => health.removeWebhook({ organizationId }).then(reread),
    });

  return (
    <>
      <div className="flex flex-wrap items-center gap-3 rounded-xl border px-3.5 py-3">
        <WebhookIcon className="text-muted max-sm:hidden" />
        <div className="min-w-0 flex-1 max-sm:basis-full">
          <p className="font-medium wrap-anywhere">{url}</p>
          <p className="text-[0.8125rem] text-muted">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <Badge tone={failing ? "danger" : "good"}>{failing ? "Failing" : "On"}</Badge>
        <Button
          aria-busy={test.isPending}
          className="ml-auto aria-busy:opacity-70"
          onClick={() => test.isPending || test.mutate()}
        >
          Send a test
        </Button>
        <Menu
          trigger="Actions for the webhook"
          groups={[
            [{ label: "Change URL or secret", icon: Pencil, run: change }],
            [{ label: "Turn off", icon: PowerOff, danger: true, run: turnOff }],
          ]}
        />
      </div>
      {lastFailure && !test.data && <Note tone="warn">The last call failed: {lastFailure}.</Note>}
      {test.error && <Note tone="danger">{explain(test.error)}</Note>}
      {test.data?.failure && <Note tone="danger">The test failed: {test.data.failure}.</Note>}
      <div role="status">{test.data?.failure === "" && <Note tone="good">The test call got through.</Note>}</div>
    </>
  );
}
