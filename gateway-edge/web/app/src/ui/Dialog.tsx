import * as Radix from "@radix-ui/react-dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { create } from "zustand";
import { useWindowEvent } from "@/lib/hooks";
import { IconButton } from "./Button";
import { Boundary } from "./states";

const useShown = create<{ dialog?: ReactNode; opener?: Element | null; path?: string; serial: number }>(() => ({
  serial: 0,
}));

/** Shows a component that renders a Dialog or Modal, in place of any other. */
export function openDialog(dialog: ReactNode) {
  useShown.setState((shown) => ({
    dialog,
    opener: shown.dialog ? shown.opener : document.activeElement,
    path: location.pathname,
    serial: shown.serial + 1,
  }));
}

export function closeDialog() {
  useShown.setState({ dialog: undefined });
}

export function DialogHost() {
  useWindowEvent("popstate", closeDialog);
  const { dialog, serial } = useShown();
  return (
    <Boundary
      key={serial}
      fallback={
        <Dialog title="This couldn’t be shown">
          You may be offline, or Holdfast may have been updated. Reload the page to try again.
        </Dialog>
      }
    >
      <Suspense>{dialog}</Suspense>
    </Boundary>
  );
}

function returnFocus(event: Event) {
  event.preventDefault();
  const { opener, path, dialog } = useShown.getState();
  if (dialog || document.activeElement !== document.body) return;
  // A dialog that has led to another page leaves the focus there.
  const target = opener?.isConnected && path === location.pathname ? opener : document.querySelector("textarea");
  if (target instanceof HTMLElement) target.focus();
}

/** Esc first ends a composition, or closes a field's list of suggestions. */
function keepOpenForField(event: KeyboardEvent) {
  if (event.isComposing || document.activeElement?.hasAttribute("data-takes-escape")) event.preventDefault();
}

export function Modal({ className, label, children }: { className: string; label: string; children: ReactNode }) {
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        {/* Radix's own overlay adds a style element, which the content security policy forbids. */}
        <div className="pointer-events-auto fixed inset-0 z-40 flex items-start justify-center bg-scrim p-3 sm:pt-[10vh]">
          <Radix.Content
            aria-describedby={undefined}
            onCloseAutoFocus={returnFocus}
            onEscapeKeyDown={keepOpenForField}
            className={clsx("floating relative flex max-h-full flex-col sm:max-h-[80vh]", className)}
          >
            <Radix.Title hidden>{label}</Radix.Title>
            {children}
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface Props {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, description, wide, children }: Props) {
  return (
    <Modal label={title} className={clsx("w-full", wide ? "max-w-2xl" : "max-w-md")}>
      <div className="px-5 pt-4.5 pb-3">
        <h2 className="pr-8 text-base font-semibold wrap-anywhere">{title}</h2>
        {description && <p className="mt-1 text-muted wrap-anywhere">{description}</p>}
      </div>
      <div className="scroll-pt-8 scroll-pb-20 space-y-4 overflow-y-auto px-5 pt-1 pb-5">{children}</div>
      <IconButton icon={X} label="Close" onClick={closeDialog} className="absolute top-3.5 right-3.5" />
    </Modal>
  );
}
