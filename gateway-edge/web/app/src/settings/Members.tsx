import { KeyRound, MessageSquare, UserMinus } from "lucide-react";

import { api } from "@/api/client";
import type { Member } from "@/api/types";
import { readAgain } from "@/data/cache";
import { openDirect } from "@/data/conversations";
import { roleNames, rolesUpTo, useWorkspace } from "@/data/workspace";
import { showSecret } from "@/dialogs/SecretDialog";
import { count, formatMoment, msOf } from "@/lib/format";

import { dialogs } from "@/shell/dialogs";
import { Avatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FilteredList } from "@/ui/FilteredList";
import { confirmThen } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";
import { Block } from "./Block";
import { Invitations } from "./Invitations";

export default function Members() {
  const { members, organization, isAdmin } = useWorkspace();

  const invite = (
    <Button look="primary" onClick={() => dialogs.invite({})}>
      Invite someone
    </Button>
  );
  return (
    <>
      <Block
        title="Members"
        description={`${count(members.length, "person", "people")} in ${organization.name}.`}
        action={isAdmin && invite}
      >
        <FilteredList label="Members" items={members}>
          {(member) => <Person key={member.userId} member={member} />}
        </FilteredList>
      </Block>
      {isAdmin && <Invitations />}
    </>
  );
}

function Person({ member: { userId, name, role } }: { member: Member }) {
  const workspace = useWorkspace();
  const { organizationId, organization } = workspace;
  const self = userId === workspace.userId;
  const manages = workspace.isAdmin && workspace.role >= role;

  async function resetPassword() {
    const { reset } = await api.organizations.createPasswordReset({ organizationId, userId });
    const description = `Whoever opens it can choose ${name}’s password, once, until ${formatMoment(msOf(reset?.expiresAt))}.`;
    showSecret({ title: "Send them this link", description, secret: reset?.link ?? "", what: "the link" });
  }

  const remove = () =>
    confirmThen({
      title: self ? `Leave ${organization.name}?` : `Remove ${name}?`,
      description: self
        ? "You need a new invitation to come back, and your Gateways go to an Owner."
        : "They lose access at once. Their Gateways go to you: renew or revoke any that they still control.",
      submit: self ? "Leave" : "Remove",
      onSubmit: () => api.organizations.removeMember({ organizationId, userId }).then(() => readAgain(["self"])),
    });

  return (
    <ListRow picture={<Avatar name={name} />} title={name} badge={self && <Badge>You</Badge>}>
      <span className="text-muted">{roleNames[role]}</span>
      <Menu
        trigger={`Actions for ${name}`}
        groups={[
          [
            !self && {
              label: "Message",
              icon: MessageSquare,
              run: () => attempt(openDirect(organizationId, { userId })),
            },
          ],
          rolesUpTo(workspace.role).map(
            (given) =>
              manages && {
                label: roleNames[given],
                checked: given === role,
                run: () => attempt(api.organizations.setRole({ organizationId, userId, role: given })),
              },
          ),
          [
            workspace.isOwner &&
              !self && { label: "Reset password", icon: KeyRound, run: () => attempt(resetPassword()) },
            (manages || self) && { label: self ? "Leave" : "Remove", icon: UserMinus, danger: true, run: remove },
          ],
        ]}
      />
    </ListRow>
  );
}
