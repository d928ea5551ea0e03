import type { ReactNode } from "react";

export function List({ label, empty, children }: { label: string; empty?: string; children: ReactNode[] }) {
  if (children.length === 0)
    return empty && <p className="rounded-xl border border-dashed px-4 py-8 text-center text-muted">{empty}</p>;
  return (
    <ul aria-label={label} className="divide-y rounded-xl border">
      {children}
    </ul>
  );
}

interface RowProps {
  picture?: ReactNode;
  title: ReactNode;
  badge?: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}

export function ListRow({ picture, title, badge, detail, children }: RowProps) {
  return (
    <li className="flex min-h-13 items-center gap-3 px-3.5 py-2.5">
      {picture}
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <span className="truncate font-medium">{title}</span>
          {badge}
        </div>
        {detail && <p className="line-clamp-2 text-[0.8125rem] text-muted wrap-anywhere">{detail}</p>}
      </div>
      {children}
    </li>
  );
}
