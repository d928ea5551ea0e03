import { useState } from "react";
import type { Member } from "@/api/types";
import { useWorkspace } from "@/data/workspace";

import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { FilteredList } from "@/ui/FilteredList";
import { ListRow } from "@/ui/List";
import { attempt } from "@/ui/toast";

interface Props {
  memberIds: string[];
  /** Those who could be in it. */
  candidates: Member[];
  mayRemoveOthers: boolean;
  add: (userId: string) => Promise<unknown>;
  remove: (userId: string) => Promise<unknown>;
}

/** The people in a channel or project, and those who can be added. */
export function Roster({ memberIds, candidates, mayRemoveOthers, add, remove }: Props) {
  const self = useWorkspace().userId;
  // Rows keep their first order, so that none moves from under the pointer.
  const [first] = useState(new Set(memberIds));
  const ordered = candidates.toSorted((a, b) => Number(first.has(b.userId)) - Number(first.has(a.userId)));
  return (
    <FilteredList label="People" items={ordered}>
      {({ userId, name }) => {
        const inside = memberIds.includes(userId);
        return (
          <ListRow key={userId} picture={<Avatar name={name} />} title={name} detail={inside && "Member"}>
            {(!inside || mayRemoveOthers || userId === self) && (
              <Button look={inside ? "quiet" : "plain"} onClick={() => attempt((inside ? remove : add)(userId))}>
                {inside ? (userId === self ? "Leave" : "Remove") : "Add"}
              </Button>
            )}
          </ListRow>
        );
      }}
    </FilteredList>
  );
}
