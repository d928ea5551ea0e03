import { type KeyboardEvent, useId, useState } from "react";
import { MentionList } from "@/composer/MentionList";
import type { Candidate } from "@/composer/useMentions";
import { useName, useWorkspace } from "@/data/workspace";
import { isComposing } from "@/lib/keys";
import { matching } from "@/lib/text";
import { Field } from "@/ui/Field";
import { Chip, Chips } from "@/work/fields";
import { Face } from "@/work/places";

const shownMax = 5;

interface Props {
  organizerId: string;
  /** People and agents. */
  value: string[];
  onChange: (ids: string[]) => void;
}

export function GuestPicker({ organizerId, value, onChange }: Props) {
  const { members, agents } = useWorkspace();
  const [typed, setTyped] = useState("");
  const [browsing, setBrowsing] = useState(false);
  const [index, setIndex] = useState(0);
  const listId = useId();
  const taken = new Set([organizerId, ...value]);
  const others = [
    ...members.map(({ userId: id, name }): Candidate => ({ id, name, kind: "person", detail: "" })),
    ...agents.map(({ id, name }): Candidate => ({ id, name, kind: "agent", detail: "Agent" })),
  ].filter(({ id }) => !taken.has(id));
  const found = browsing ? matching(others, typed.trim().replace(/^@/, ""), ({ name }) => name).slice(0, shownMax) : [];
  const active = found[index];

  function type(text: string, browse: boolean) {
    setTyped(text);
    setBrowsing(browse);
    setIndex(0);
  }

  function pick({ id }: Candidate) {
    onChange([...value, id]);
    type("", false);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (event.key === "Enter") active && pick(active);
    else if (event.key === "Escape" && active) setBrowsing(false);
    else if (step === undefined) return;
    else if (active) setIndex((index + step) % found.length);
    else type(typed, true);
    event.preventDefault();
  }

  return (
    <div>
      <div className="relative">
        <Field
          label="Guests"
          role="combobox"
          required={false}
          placeholder="Add people or agents…"
          hint={typed.trim() && browsing && !active && "Nobody else here has that name."}
          // A name that is typed but not picked would otherwise be dropped without a word.
          ref={(input) => input?.setCustomValidity(typed.trim() && "Pick a name from the list, or clear this field.")}
          aria-autocomplete="list"
          aria-expanded={Boolean(active)}
          aria-controls={active && listId}
          aria-activedescendant={active && `${listId}-${index}`}
          data-takes-escape={active && true}
          value={typed}
          onChange={({ target }) => type(target.value, true)}
          onClick={() => type(typed, true)}
          onBlur={() => setBrowsing(false)}
          onKeyDown={onKeyDown}
        />
        {active && (
          <MentionList below label="People and agents" id={listId} candidates={found} index={index} onPick={pick} />
        )}
      </div>
      <Chips label="Invited">
        {value.map((id) => (
          <Guest key={id} id={id} onRemove={() => onChange(value.filter((other) => other !== id))} />
        ))}
      </Chips>
    </div>
  );
}

function Guest({ id, onRemove }: { id: string; onRemove: () => void }) {
  return <Chip name={useName(id)} picture={<Face id={id} />} onRemove={onRemove} />;
}
