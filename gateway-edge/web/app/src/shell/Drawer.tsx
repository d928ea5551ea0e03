import * as Dialog from "@radix-ui/react-dialog";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { create } from "zustand";
import { Sidebar } from "@/sidebar/Sidebar";

const useOpen = create<boolean>(() => false);

export const setDrawerOpen = (open: boolean) => useOpen.setState(open, true);

/** The sidebar: always there on a wide screen, and a drawer on a narrow one. */
export function Drawer() {
  const open = useOpen();
  const [location] = useLocation();
  useEffect(() => (location ? setDrawerOpen(false) : undefined), [location]);
  return (
    <>
      <div className="flex w-64 shrink-0 max-md:hidden">
        <Sidebar />
      </div>
      <Dialog.Root open={open} onOpenChange={setDrawerOpen}>
        <Dialog.Portal>
          <div className="pointer-events-auto fixed inset-0 z-30 bg-scrim">
            <Dialog.Content
              aria-describedby={undefined}
              onClick={({ target }) => (target as Element).closest("a") && setDrawerOpen(false)}
              className="flex h-full w-80 max-w-[85%] bg-canvas shadow-float outline-none transition-[translate] motion-safe:starting:-translate-x-full"
            >
              <Dialog.Title hidden>Navigation</Dialog.Title>
              <Sidebar />
            </Dialog.Content>
          </div>
        </Dialog.Portal>
      </Dialog.Root>
    </>
  );
}
