import { api } from "@/api/client";
import { useWorkspace } from "@/data/workspace";
import { Field } from "@/ui/Field";
import { FormDialog } from "@/ui/Form";

export default function ProjectDialog() {
  const { organizationId } = useWorkspace();
  return (
    <FormDialog
      title="New project"
      description="A project has its own people and channels, and agents can be shared with it."
      submit="Create project"
      success="Project created"
      onSubmit={(value) => api.projects.createProject({ organizationId, name: value("name") })}
    >
      <Field label="Name" name="name" />
    </FormDialog>
  );
}
