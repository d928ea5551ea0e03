import { useQuery } from "@tanstack/react-query";
import { CircleCheck, LoaderCircle } from "lucide-react";
import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { serverNow } from "@/api/clock";
import { type Connector, ConnectorState } from "@/api/types";
import { readAgain } from "@/data/cache";
import { openDirect } from "@/data/conversations";
import { gatewaysQuery } from "@/data/queries";
import { useWorkspace } from "@/data/workspace";
import { formatTime } from "@/lib/format";
import { sharingOf } from "@/settings/sharing";
import { dialogs } from "@/shell/dialogs";
import { PageHeader } from "@/shell/PageHeader";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { FilteredList } from "@/ui/FilteredList";
import { Form } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/states";
import { attempt } from "@/ui/toast";
import { Commands } from "./Commands";
import { pairingOf, startPairing } from "./pairing";

export default function ConnectPage() {
  const { organizationId } = useWorkspace();
  const [query] = useSearchParams();
  const gateways = useQuery(gatewaysQuery(organizationId));

  async function add(name: string) {
    const path = await startPairing({ organizationId, name });
    await readAgain([organizationId, "gateways"]);
    navigate(path, { replace: true });
  }

  return (
    <>
      <PageHeader title="Connect an agent" />
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto max-w-2xl space-y-7 px-4 py-8 md:px-8">
          <div>
            <h2 className="text-xl font-semibold tracking-tight">Bring your agent in</h2>
            <p className="mt-1 text-muted">
              It runs on a machine of yours, its Gateway, which dials out and needs no open port.
            </p>
          </div>
          <Loaded query={gateways}>
            {(list) => {
              const gateway = list.find(({ id }) => id === query.get("gateway"));
              if (gateway) return <Progress key={gateway.id} gateway={gateway} renewing={query.has("renew")} />;
              return (
                <Form submit="Get a setup code" onSubmit={(value) => add(value("name"))}>
                  <Field
                    label="Gateway’s name"
                    name="name"
                    placeholder="Build server"
                    hint="Something that tells you which machine it is."
                    autoFocus
                  />
                </Form>
              );
            }}
          </Loaded>
        </div>
      </div>
    </>
  );
}

function Progress({ gateway, renewing }: { gateway: Connector; renewing: boolean }) {
  const { organizationId } = useWorkspace();
  const [pairing, setPairing] = useState(() => pairingOf(gateway.id));
  useEffect(() => {
    const timer = pairing && setTimeout(() => setPairing(undefined), pairing.expiresAtMs - serverNow());
    return () => clearTimeout(timer);
  }, [pairing]);

  if (gateway.state === ConnectorState.CONNECTED && !renewing) return <Connected gateway={gateway} />;
  if (!pairing) {
    return (
      <Form
        submit="Get a new code"
        onSubmit={() =>
          startPairing({ organizationId, connectorId: gateway.id }).then(() => setPairing(pairingOf(gateway.id)))
        }
      >
        <Note>{gateway.name} needs a new setup code. A code works once, and only for a short while.</Note>
      </Form>
    );
  }
  const validity = `The code works once, until ${formatTime(pairing.expiresAtMs)}.`;
  return (
    <>
      <Commands pairing={pairing} />
      {gateway.state === ConnectorState.INCOMPATIBLE && (
        <Note tone="danger">
          {gateway.name} called, but its version doesn’t work with this server. Update it and try again.
        </Note>
      )}
      {renewing ? (
        <Note>
          {validity} The old credential works until it is used. Keep the Gateway’s old --state folder, which holds its
          queues.
        </Note>
      ) : (
        <div role="status" className="flex items-center gap-3 rounded-xl border border-dashed border-edge px-4 py-3">
          <LoaderCircle className="animate-spin text-muted" />
          <p className="min-w-0 wrap-anywhere">
            <span className="font-medium">Waiting for {gateway.name}…</span>{" "}
            <span className="text-muted">{validity}</span>
          </p>
        </div>
      )}
    </>
  );
}

function Connected({ gateway }: { gateway: Connector }) {
  const workspace = useWorkspace();
  const { organizationId } = workspace;
  const agents = workspace.agents.filter(({ connectorId }) => connectorId === gateway.id);
  return (
    <div className="space-y-4">
      <div role="status" className="flex items-center gap-3 rounded-xl bg-accent-soft px-4 py-3 text-link">
        <CircleCheck className="size-6" />
        <div className="min-w-0 wrap-anywhere">
          <h3 className="font-semibold">Connected</h3>
          <p>
            {agents.length > 0
              ? `${gateway.name} is online. Leave its command running.`
              : `${gateway.name} is online, and hasn’t named any agent yet.`}
          </p>
        </div>
      </div>
      <FilteredList label="Its agents" items={agents}>
        {(agent) => (
          <ListRow
            key={agent.id}
            picture={<Avatar name={agent.name} square />}
            title={agent.name}
            detail={sharingOf(agent, workspace)}
          >
            <Button onClick={() => dialogs.share({ agent })}>Share</Button>
            <Button look="primary" onClick={() => attempt(openDirect(organizationId, { agentId: agent.id }))}>
              Say hello
            </Button>
          </ListRow>
        )}
      </FilteredList>
    </div>
  );
}
