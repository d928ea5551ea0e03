import { CircleAlert, CircleCheck } from "lucide-react";
import { create } from "zustand";
import { explain } from "@/api/errors";

const useToast = create<{ text?: string; failed?: boolean }>(() => ({}));
let timer: number | undefined;

export function toast(text: string, failed = false) {
  useToast.setState({ text, failed });
  clearTimeout(timer);
  timer = window.setTimeout(() => useToast.setState({}, true), failed ? 8000 : 2500);
}

export const toastError = (error: unknown) => toast(explain(error), true);

/** Lets an action run, and tells the person if it fails. */
export function attempt(action: Promise<unknown>, success?: string) {
  action.then(() => success && toast(success), toastError);
}

export function Toaster() {
  const { text, failed } = useToast();
  return (
    <div
      role="status"
      aria-live="polite"
      className="pointer-events-none fixed inset-x-4 top-16 z-60 flex justify-center"
    >
      {text && (
        <p className="floating flex max-w-md items-center gap-2 px-3.5 py-2.5 wrap-anywhere">
          {failed ? <CircleAlert className="text-danger" /> : <CircleCheck className="text-link" />}
          {text}
        </p>
      )}
    </div>
  );
}
