import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Frame({ id, label, hint, children }: Labelled & { id: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children}
      <p id={`${id}-hint`} className="text-xs text-muted empty:hidden">
        {hint}
      </p>
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  const id = useId();
  return (
    <Frame id={id} label={label} hint={hint}>
      <input id={id} aria-describedby={`${id}-hint`} className="input" required autoComplete="off" {...input} />
    </Frame>
  );
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<"textarea">) {
  const id = useId();
  return (
    <Frame id={id} label={label} hint={hint}>
      <textarea
        id={id}
        dir="auto"
        aria-describedby={`${id}-hint`}
        className="input h-auto max-h-56 min-h-16 resize-none py-2 field-sizing-content"
        {...area}
      />
    </Frame>
  );
}

export function Select({ label, hint, ...select }: Labelled & ComponentProps<"select">) {
  const id = useId();
  return (
    <Frame id={id} label={label} hint={hint}>
      <select id={id} aria-describedby={`${id}-hint`} className="input" {...select} />
    </Frame>
  );
}

/** A tick box or a radio button. */
export function Choice({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="flex cursor-pointer gap-2.5 has-disabled:cursor-default has-disabled:opacity-60">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 outline-offset-2" {...input} />
      <span className="min-w-0 wrap-anywhere">
        <span className="font-medium">{label}</span>
        {hint && <span className="block text-muted">{hint}</span>}
      </span>
    </label>
  );
}

export function Choices({ label, children }: { label: string; children: ReactNode }) {
  return (
    <fieldset aria-label={label} className="min-w-0 space-y-3">
      {children}
    </fieldset>
  );
}
