import { useWorkspace } from "@/data/workspace";
import { Options } from "@/work/fields";

export function AssigneeOptions() {
  const { userId, members, agents } = useWorkspace();
  const others = members.filter((member) => member.userId !== userId).map(({ userId: id, name }) => ({ id, name }));
  return (
    <>
      <option value={userId}>Me</option>
      <Options label="Agents" options={agents} />
      <Options label="People" options={others} />
    </>
  );
}
