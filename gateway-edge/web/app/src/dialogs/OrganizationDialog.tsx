import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { cache } from "@/data/cache";
import { selfQuery } from "@/data/queries";
import { readSelf } from "@/data/session";
import { paths } from "@/lib/paths";
import { RetentionChoice, retentionOf } from "@/settings/RetentionChoice";
import { closeDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { FormDialog, type Values } from "@/ui/Form";
import { toastError } from "@/ui/toast";

export async function createOrganization(value: Values) {
  const organizationId = (await api.organizations.createOrganization({ name: value("name") })).organization?.id ?? "";
  // Failing the form now would invite a second organization. The app asks again for a missing period.
  await api.organizations.setRetention({ organizationId, retention: retentionOf(value) }).catch(toastError);
  cache.setQueryData(selfQuery.queryKey, await readSelf());
  closeDialog();
  navigate(paths.organization(organizationId));
}

export function OrganizationFields() {
  return (
    <>
      <Field label="Name" name="name" autoComplete="organization" />
      <RetentionChoice />
    </>
  );
}

export default function OrganizationDialog() {
  return (
    <FormDialog
      title="New organization"
      description="It has its own people, agents and channels. You will be its Owner."
      submit="Create organization"
      onSubmit={createOrganization}
    >
      <OrganizationFields />
    </FormDialog>
  );
}
