import clsx from "clsx";
import type { ReactNode } from "react";

export const tones = {
  neutral: "bg-hover text-soft",
  good: "bg-accent-soft text-link",
  warn: "bg-warn-soft text-warn",
  danger: "bg-danger-soft text-danger",
};

export type Tone = keyof typeof tones;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center gap-1 rounded-md px-1.5 py-px text-xs font-medium",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}

export function Kbd({ children }: { children: ReactNode }) {
  return <kbd className="shrink-0 rounded-md border px-1.5 font-sans text-xs text-muted">{children}</kbd>;
}
