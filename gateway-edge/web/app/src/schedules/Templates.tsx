import { useQuery } from "@tanstack/react-query";
import { FileText, Pencil, Trash2 } from "lucide-react";
import { useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import type { Template } from "@/gen/holdfast/v1/schedule_pb";
import { Block } from "@/settings/Block";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { Field, TextArea } from "@/ui/Field";
import { FilteredList } from "@/ui/FilteredList";
import { confirmThen, FormDialog, type Values } from "@/ui/Form";
import { ListRow } from "@/ui/List";
import { Menu } from "@/ui/Menu";
import { Loaded } from "@/ui/states";
import { changing } from "@/work/changes";
import { scheduleApi, templatesQuery } from "./queries";

export default function Templates() {
  const { organizationId, isAdmin } = useWorkspace();
  const query = useQuery(templatesQuery(organizationId));

  const remove = ({ id: templateId, name }: Template) =>
    confirmThen({
      title: `Delete ${name}?`,
      description: "Schedules that were made from it keep their text.",
      submit: "Delete",
      onSubmit: () =>
        changing(organizationId, WorkKind.TEMPLATE, scheduleApi.deleteTemplate({ organizationId, templateId })),
    });

  return (
    <Block
      title="Templates"
      description="Texts that anyone here can put into a message. Owners and Admins write them, and can schedule them."
      action={
        isAdmin && (
          <Button look="primary" onClick={() => openDialog(<TemplateDialog />)}>
            New template
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(templates) => (
          <FilteredList label="Templates" items={templates} empty="There is no template yet.">
            {(template) => (
              <ListRow
                key={template.id}
                picture={<FileText className="text-muted" />}
                title={template.name}
                detail={template.text}
              >
                {isAdmin && (
                  <Menu
                    trigger={`Actions for ${template.name}`}
                    groups={[
                      [
                        { label: "Edit", icon: Pencil, run: () => openDialog(<TemplateDialog template={template} />) },
                        { label: "Delete", icon: Trash2, danger: true, run: () => remove(template) },
                      ],
                    ]}
                  />
                )}
              </ListRow>
            )}
          </FilteredList>
        )}
      </Loaded>
    </Block>
  );
}

function TemplateDialog({ template }: { template?: Template }) {
  const { organizationId } = useWorkspace();

  function save(value: Values) {
    const fields = { organizationId, name: value("name"), text: value("text") };
    const call = template
      ? scheduleApi.updateTemplate({ ...fields, templateId: template.id })
      : scheduleApi.createTemplate(fields);
    return changing<unknown>(organizationId, WorkKind.TEMPLATE, call);
  }

  return (
    <FormDialog
      title={template ? "Edit template" : "New template"}
      description={template && "Schedules that were made from it keep their text."}
      submit={template ? "Save" : "Create template"}
      onSubmit={save}
    >
      <Field label="Name" name="name" defaultValue={template?.name} placeholder="Morning summary" />
      <TextArea
        label="Text"
        name="text"
        required
        defaultValue={template?.text}
        hint="It is used as written, without variables."
      />
    </FormDialog>
  );
}
