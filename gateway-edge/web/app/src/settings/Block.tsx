import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** One subject within a section of the settings. */
export function Block({ title, description, action, children }: Props) {
  return (
    <section className="space-y-4 py-6 md:first:pt-8">
      <div className="flex items-start gap-x-6 gap-y-3 max-sm:flex-col">
        <div className="min-w-0 flex-1">
          <h2 className="text-base font-semibold">{title}</h2>
          {description && <p className="mt-0.5 text-muted text-pretty">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
