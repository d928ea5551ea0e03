import type { GetSelfResponse } from "@/api/types";
import { leave } from "@/data/session";
import { createOrganization, OrganizationFields } from "@/dialogs/OrganizationDialog";
import { confirmDeletion } from "@/settings/deletion";
import { DialogHost } from "@/ui/Dialog";
import { Form } from "@/ui/Form";
import { attempt } from "@/ui/toast";
import { Card } from "./Card";

export default function NoOrganization({ self }: { self: GetSelfResponse }) {
  const footer = (
    <span className="flex justify-center gap-5">
      <button type="button" className="link" onClick={() => attempt(leave(self.userId))}>
        Sign out
      </button>
      <button type="button" className="link" onClick={() => confirmDeletion(self)}>
        Delete your account
      </button>
    </span>
  );
  return (
    <Card title="You’re in no organization" lead="Ask for an invitation, or start one of your own." footer={footer}>
      <Form layout="card" submit="Create organization" onSubmit={createOrganization}>
        <OrganizationFields />
      </Form>
      <DialogHost />
    </Card>
  );
}
