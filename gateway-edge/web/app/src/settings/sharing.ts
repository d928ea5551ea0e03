import { type Agent, ShareScope } from "@/api/types";
import type { Workspace } from "@/data/workspace";
import { formatNames } from "@/lib/format";

export function sharingOf({ scope, projectIds }: Agent, { projects }: Workspace): string {
  if (scope === ShareScope.ORGANIZATION) return "Shared with everyone";
  if (scope !== ShareScope.PROJECT) return "Only you can talk to it";
  return `Shared with ${formatNames(projectIds.map((id) => projects.find((project) => project.id === id)?.name ?? "another project"))}`;
}
