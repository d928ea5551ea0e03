import { type ReactNode, useState } from "react";
import { matching } from "@/lib/text";
import { List } from "./List";

const unfilteredMax = 10;
const shownMax = 50;

interface Props<Item> {
  label: string;
  items: Item[];
  /** What to say when there are no items at all. */
  empty?: string;
  children: (item: Item) => ReactNode;
}

/** A list that can be thousands long. It shows the first few, and finds the rest by name. */
export function FilteredList<Item extends { name: string }>({ label, items, empty, children }: Props<Item>) {
  const [typed, setTyped] = useState("");
  const found = matching(items, typed, ({ name }) => name);
  return (
    <>
      {(items.length > unfilteredMax || typed) && (
        <input
          type="search"
          aria-label="Find by name"
          placeholder="Find by name"
          className="input"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <List label={label} empty={typed ? "None has that name." : empty}>
        {found.slice(0, shownMax).map(children)}
      </List>
      {found.length > shownMax && (
        <p className="text-muted">Type a name to find the other {found.length - shownMax}.</p>
      )}
    </>
  );
}
