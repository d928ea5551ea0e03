import { useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { api, listAll } from "@/api/client";
import { roleNames, useWorkspace } from "@/data/workspace";
import { formatMoment, msOf } from "@/lib/format";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { Loaded } from "@/ui/states";
import { attempt } from "@/ui/toast";
import { Block } from "./Block";

export function Invitations() {
  const { organizationId, names } = useWorkspace();
  const query = useQuery({
    queryKey: [organizationId, "invitations"],
    queryFn: () => listAll(api.organizations.listInvites, (page) => page.invites, organizationId),
    staleTime: 0,
  });
  return (
    <Block title="Open invitations">
      <Loaded query={query}>
        {(invites) => (
          <List label="Open invitations" empty="No invitation is waiting to be used.">
            {invites.map(({ id, role, inviterId, expiresAt }) => (
              <ListRow
                key={id}
                picture={<Link2 className="text-muted" />}
                title={roleNames[role]}
                detail={`From ${names.get(inviterId) ?? "a former member"}, until ${formatMoment(msOf(expiresAt))}`}
              >
                <Button
                  onClick={() => attempt(api.organizations.revokeInvite({ organizationId, id }), "Invitation revoked")}
                >
                  Revoke
                </Button>
              </ListRow>
            ))}
          </List>
        )}
      </Loaded>
    </Block>
  );
}
