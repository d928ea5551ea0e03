import clsx from "clsx";
import { Users } from "lucide-react";
import { Avatar } from "@/ui/Avatar";
import type { Candidate } from "./useMentions";

interface Props {
  id: string;
  label?: string;
  candidates: Candidate[];
  index: number;
  /** Under its field, not above it. */
  below?: boolean;
  onPick: (candidate: Candidate) => void;
}

function reveal(list: HTMLElement | null) {
  list?.scrollIntoView({ block: "nearest" });
}

export function MentionList({ id, label = "Mentions", candidates, index, below, onPick }: Props) {
  return (
    <div
      ref={below ? reveal : undefined}
      id={id}
      role="listbox"
      aria-label={label}
      className={clsx("floating absolute left-0 w-96 max-w-full p-1", below ? "top-full mt-1" : "bottom-full mb-2")}
    >
      {candidates.map((candidate, at) => (
        <div
          key={candidate.id}
          id={`${id}-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          className="option hover:bg-hover"
          onMouseDown={(event) => {
            event.preventDefault(); // The focus stays in the text.
            onPick(candidate);
          }}
        >
          {candidate.kind === "group" ? (
            <Users className="mx-0.5 text-muted" />
          ) : (
            <Avatar name={candidate.name} square={candidate.kind === "agent"} size="small" />
          )}
          <bdi className="truncate font-medium">{candidate.name}</bdi>
          <span className="flex-1 truncate text-right text-xs text-muted">{candidate.detail}</span>
        </div>
      ))}
    </div>
  );
}
