import * as Radix from "@radix-ui/react-dropdown-menu";
import clsx from "clsx";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { IconButton } from "./Button";

export interface MenuItem {
  /** Needed where labels can repeat. */
  key?: string;
  label: string;
  icon?: LucideIcon;
  checked?: boolean;
  danger?: boolean;
  run: () => void;
}

interface Props {
  /** Groups of items, with lines between them. What is false is left out. */
  groups: (MenuItem | false)[][];
  /** The button that opens it, or the name for one with three dots. */
  trigger: ReactNode;
  align?: "start" | "end";
  onOpenChange?: (open: boolean) => void;
}

export function Menu({ groups, trigger, align = "end", onOpenChange }: Props) {
  const chosen = useRef<MenuItem>(undefined);
  const button = useRef<HTMLButtonElement>(null);
  const shown = groups.map((group) => group.filter((item) => item !== false)).filter((group) => group.length > 0);
  if (shown.length === 0) return null;

  // An item runs once the menu has given the focus back, so that what it opens can take it and keep it.
  function afterClose(event: Event) {
    if (chosen.current) {
      event.preventDefault();
      button.current?.focus();
      chosen.current.run();
      chosen.current = undefined;
    }
    onOpenChange?.(false);
  }

  return (
    <Radix.Root modal={false} onOpenChange={(open) => open && onOpenChange?.(true)}>
      <Radix.Trigger asChild ref={button}>
        {typeof trigger === "string" ? <IconButton icon={Ellipsis} label={trigger} /> : trigger}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={afterClose}
          className="floating max-h-(--radix-popper-available-height) max-w-80 min-w-52 divide-y overflow-y-auto"
        >
          {shown.map((group) => (
            <Radix.Group key={group[0]?.label} className="p-1">
              {group.map((item) => (
                <Radix.Item
                  key={item.key ?? item.label}
                  {...(item.checked !== undefined && { role: "menuitemradio", "aria-checked": item.checked })}
                  onSelect={() => {
                    chosen.current = item;
                  }}
                  className={clsx("option", item.danger && "text-danger")}
                >
                  {item.icon && <item.icon className={clsx(!item.danger && "text-muted")} />}
                  <span className="flex-1 truncate">{item.label}</span>
                  {item.checked && <Check className="text-link" />}
                </Radix.Item>
              ))}
            </Radix.Group>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
