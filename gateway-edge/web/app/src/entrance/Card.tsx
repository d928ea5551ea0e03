import { type ReactNode, useEffect } from "react";

interface Props {
  title: string;
  lead?: string;
  footer?: ReactNode;
  children?: ReactNode;
}

/** The frame of every page outside an organization. */
export function Card({ title, lead, footer, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Holdfast`;
  }, [title]);
  return (
    <main className="flex flex-1 overflow-y-auto px-4 py-8">
      <div className="m-auto w-full max-w-104">
        <img src="/icon.svg" alt="Holdfast" className="mx-auto size-11" />
        <h1 className="mt-4 text-center text-2xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-1.5 text-center text-muted text-balance">{lead}</p>
        <div className="mt-6 space-y-4 rounded-2xl border bg-surface p-6 shadow-xs empty:hidden">{children}</div>
        <p className="mt-5 text-center text-[0.8125rem] text-muted text-balance">{footer}</p>
      </div>
    </main>
  );
}
