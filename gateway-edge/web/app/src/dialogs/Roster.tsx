import { useState } from "react";
import type { Member } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { matching } from "@/lib/text";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { attempt } from "@/ui/toast";

interface Props {
  memberIds: string[];
  /** Those who could be in it. */
  candidates: Member[];
  mayRemoveOthers: boolean;
  add: (userId: string) => Promise<unknown>;
  remove: (userId: string) => Promise<unknown>;
}

const shownMax = 100;

/** The people in a channel or project, and those who can be added. */
export function Roster({ memberIds, candidates, mayRemoveOthers, add, remove }: Props) {
  const self = useWorkspace().userId;
  const [typed, setTyped] = useState("");
  // Rows keep their first order, so that none moves from under the pointer.
  const [first] = useState(new Set(memberIds));
  const shown = matching(candidates, typed, ({ name }) => name).sort(
    (a, b) => Number(first.has(b.userId)) - Number(first.has(a.userId)),
  );
  return (
    <>
      <input
        type="search"
        aria-label="Find a person"
        placeholder="Find a person"
        className="input"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <List label="People" empty="Nobody here has that name.">
        {shown.slice(0, shownMax).map(({ userId, name }) => {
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
        })}
      </List>
    </>
  );
}
