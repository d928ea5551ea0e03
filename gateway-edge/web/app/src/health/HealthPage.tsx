import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/data/workspace";
import { PageHeader } from "@/shell/PageHeader";
import { Badge } from "@/ui/Badge";
import { List, ListRow } from "@/ui/List";
import { Loaded } from "@/ui/states";
import { gatewayHealthQuery } from "./queries";
import { standingOf } from "./states";

export default function HealthPage() {
  const { organizationId } = useWorkspace();
  return (
    <>
      <PageHeader title="Health" />
      <div className="overflow-y-auto p-5">
        <Loaded query={useQuery(gatewayHealthQuery(organizationId))}>
          {(gateways) => (
            <List label="Gateways" empty="You haven’t connected a Gateway yet.">
              {gateways.map((gateway) => (
                <ListRow key={gateway.connectorId} title={gateway.name}>
                  <Badge tone={standingOf(gateway).tone}>{standingOf(gateway).label}</Badge>
                </ListRow>
              ))}
            </List>
          )}
        </Loaded>
      </div>
    </>
  );
}
