import { api } from "@/api/client";
import { useWorkspace } from "@/data/workspace";
import { count } from "@/lib/format";
import { confirmThen, Form, type Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { toast } from "@/ui/toast";
import { Block } from "./Block";
import { RetentionChoice, retentionOf } from "./RetentionChoice";

export default function Retention() {
  const { organizationId, organization, isOwner } = useWorkspace();
  const current = organization.retention;

  async function choose(value: Values) {
    const retention = retentionOf(value);
    const save = () =>
      api.organizations.setRetention({ organizationId, retention }).then(() => toast("Retention saved"));
    if (retention.forever || (current?.days && retention.days >= current.days)) return save();
    return confirmThen({
      title: `Delete everything older than ${count(retention.days, "day")}?`,
      description: "Those messages and files go at once, for everyone, and cannot be brought back.",
      submit: "Delete and save",
      onSubmit: save,
    });
  }

  const inWords = current?.days
    ? `Messages and files are deleted after ${count(current.days, "day")}.`
    : "Messages and files are kept for ever.";
  return (
    <Block title="Retention" description={current ? inWords : "Nothing is deleted until an Owner chooses."}>
      {isOwner ? (
        <Form submit="Save" onSubmit={choose}>
          <RetentionChoice current={current} />
        </Form>
      ) : (
        <Note>Only an Owner can change this.</Note>
      )}
    </Block>
  );
}
