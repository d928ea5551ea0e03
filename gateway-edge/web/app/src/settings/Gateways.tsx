import { useQuery } from "@tanstack/react-query";
import { KeyRound, Pencil, Server, Unplug } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { type Connector, ConnectorState } from "@/api/types";
import { startPairing } from "@/connect/pairing";
import { gatewaysQuery } from "@/data/queries";
import { useName, useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { askForName, confirmThen } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Menu } from "@/ui/Menu";
import { Loaded } from "@/ui/states";
import { attempt } from "@/ui/toast";
import { Block } from "./Block";

const states: Record<ConnectorState, [string, Tone]> = {
  [ConnectorState.UNSPECIFIED]: ["Unknown", "neutral"],
  [ConnectorState.UNPAIRED]: ["Not set up", "neutral"],
  [ConnectorState.CONNECTED]: ["Connected", "good"],
  [ConnectorState.OFFLINE]: ["Offline", "warn"],
  [ConnectorState.INCOMPATIBLE]: ["Incompatible", "danger"],
};

export default function Gateways() {
  const { organizationId } = useWorkspace();
  const connect = (
    <Button look="primary" onClick={() => navigate(paths.page(organizationId, "connect"))}>
      Connect an agent
    </Button>
  );
  return (
    <Block
      title="Gateways"
      description="The machines that run agents. Messages wait while one is away."
      action={connect}
    >
      <Loaded query={useQuery(gatewaysQuery(organizationId))}>
        {(gateways) => (
          <List label="Gateways" empty="You haven’t connected a Gateway yet.">
            {gateways.map((gateway) => (
              <Row key={gateway.id} gateway={gateway} />
            ))}
          </List>
        )}
      </Loaded>
    </Block>
  );
}

function Row({ gateway }: { gateway: Connector }) {
  const { organizationId, userId } = useWorkspace();
  const { id: connectorId, name, ownerId, kind, pluginVersion, openclawVersion } = gateway;
  const [state, tone] = gateway.offlineAt ? (["Reconnecting", "warn"] as const) : states[gateway.state];
  const paired = gateway.state !== ConnectorState.UNPAIRED;
  const detail = [
    `Run by ${useName(ownerId)}`,
    pluginVersion && `${kind || "Plugin"} ${pluginVersion}`,
    !kind && openclawVersion && `OpenClaw ${openclawVersion}`,
  ];

  const renew = async () => navigate((await startPairing({ organizationId, connectorId })) + (paired ? "&renew" : ""));
  const rename = () =>
    askForName("Rename Gateway", name, (name) => api.connectors.renameConnector({ organizationId, connectorId, name }));
  const revoke = () =>
    confirmThen({
      title: `Revoke ${name}?`,
      description: "It is disconnected for good, its agents go, and every message that waits for them fails.",
      submit: "Revoke",
      onSubmit: () => api.connectors.revokeConnector({ organizationId, connectorId }),
    });

  return (
    <ListRow picture={<Server className="text-muted" />} title={name} detail={detail.filter(Boolean).join(" · ")}>
      <Badge tone={tone}>{state}</Badge>
      <Menu
        trigger={`Actions for ${name}`}
        groups={[
          [
            { label: "Rename", icon: Pencil, run: rename },
            ownerId === userId && { label: "New setup code", icon: KeyRound, run: () => attempt(renew()) },
          ],
          [{ label: "Revoke", icon: Unplug, danger: true, run: revoke }],
        ]}
      />
    </ListRow>
  );
}
