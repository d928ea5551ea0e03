import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, tones } from "./Badge";

const icons = { neutral: Info, good: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

export function Note({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : undefined}
      className={clsx("flex gap-2.5 rounded-lg px-3 py-2.5", tones[tone])}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0 wrap-anywhere">{children}</div>
    </div>
  );
}

/** A strip across the top of the page. */
export function Banner({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div
      role="status"
      className={clsx(
        "flex flex-wrap justify-center gap-x-3 px-4 py-1.5 text-center [&_:is(a,button)]:font-medium [&_:is(a,button)]:underline",
        tones[tone],
      )}
    >
      {children}
    </div>
  );
}
