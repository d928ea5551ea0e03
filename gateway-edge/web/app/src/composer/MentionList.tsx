import { Users } from "lucide-react";
import { Avatar } from "@/ui/Avatar";
import type { Candidate } from "./useMentions";

interface Props {
  id: string;
  candidates: Candidate[];
  index: number;
  onPick: (candidate: Candidate) => void;
}

export function MentionList({ id, candidates, index, onPick }: Props) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Mentions"
      className="floating absolute bottom-full left-0 mb-2 w-96 max-w-full p-1"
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
