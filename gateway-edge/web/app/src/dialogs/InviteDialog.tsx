import { api } from "@/api/client";
import { Role } from "@/api/types";
import { roleNames, rolesUpTo, useWorkspace } from "@/data/workspace";
import { formatMoment, msOf } from "@/lib/format";
import { Dialog } from "@/ui/Dialog";
import { Choice, Choices } from "@/ui/Field";
import { Form, type Values } from "@/ui/Form";
import { showSecret } from "./SecretDialog";

const rights: Partial<Record<Role, string>> = {
  [Role.MEMBER]: "Talks, creates channels and connects agents.",
  [Role.ADMIN]: "Also manages people, channels and Gateways.",
  [Role.OWNER]: "Also decides retention, and who is an Owner.",
};

export default function InviteDialog() {
  const { organizationId, role } = useWorkspace();

  async function invite(value: Values) {
    const { link, expiresAt } = await api.organizations.createInvite({ organizationId, role: Number(value("role")) });
    showSecret({
      title: "Send them this link",
      description: `It lets one person in, until ${formatMoment(msOf(expiresAt))}.`,
      secret: link,
      what: "the link",
    });
  }

  return (
    <Dialog title="Invite someone" description="You get a link to pass on. Holdfast sends no mail.">
      <Form layout="dialog" submit="Create link" onSubmit={invite}>
        <Choices label="Role">
          {rolesUpTo(role).map((given) => (
            <Choice
              key={given}
              type="radio"
              name="role"
              value={given}
              label={roleNames[given]}
              hint={rights[given]}
              defaultChecked={given === Role.MEMBER}
            />
          ))}
        </Choices>
      </Form>
    </Dialog>
  );
}
