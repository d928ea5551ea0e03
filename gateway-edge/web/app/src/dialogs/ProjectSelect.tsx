import { useWorkspace } from "@/data/workspace";
import { Select } from "@/ui/Field";

export function ProjectSelect({ defaultValue }: { defaultValue?: string }) {
  const { ownProjects } = useWorkspace();
  if (ownProjects.length === 0) return null;
  return (
    <Select label="Project" name="project" defaultValue={defaultValue}>
      <option value="">None</option>
      {ownProjects.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}
