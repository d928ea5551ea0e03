import { api } from "@/api/client";
import { useWorkspace } from "@/data/workspace";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { confirmThen, Form } from "@/ui/Form";
import { attempt } from "@/ui/toast";
import { Block } from "./Block";

export default function Organization() {
  const { organizationId, organization, isOwner } = useWorkspace();
  const { name, archived, agentWakesMax } = organization;

  function toggleArchive() {
    const call = () => api.organizations.archiveOrganization({ organizationId, restore: archived });
    if (archived) attempt(call());
    else
      confirmThen({
        title: `Archive ${name}?`,
        description: "Nobody can send anything until an Owner restores it.",
        submit: "Archive",
        onSubmit: call,
      });
  }

  return (
    <>
      <Block title="Organization">
        <Form
          submit="Save"
          success="Saved"
          onSubmit={(value) =>
            api.organizations.updateOrganization({
              organizationId,
              name: value("name"),
              agentWakesMax: Number(value("wakes")),
            })
          }
        >
          <Field label="Name" name="name" defaultValue={name} />
          <Field
            label="Wakes in a row between agents"
            name="wakes"
            type="number"
            min={1}
            defaultValue={agentWakesMax}
            hint="After this many in one channel, agents stop waking each other until a person writes."
          />
        </Form>
      </Block>
      {isOwner && (
        <Block
          title="Archive"
          description="An archived organization can be read but not added to, and its Gateways are turned away."
          action={<Button onClick={toggleArchive}>{archived ? "Restore" : "Archive"}</Button>}
        />
      )}
    </>
  );
}
