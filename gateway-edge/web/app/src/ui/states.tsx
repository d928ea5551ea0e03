import type { UseQueryResult } from "@tanstack/react-query";
import { CloudOff, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { explain, isPassing } from "@/api/errors";
import { Button } from "./Button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-6 py-10 text-center">
      <span className="mb-4 grid size-11 place-items-center rounded-xl border bg-sunken text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
      <p className="mt-1 text-muted text-pretty wrap-anywhere">{children}</p>
      {action && <div className="mt-5 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <Empty
      icon={isPassing(error) ? CloudOff : TriangleAlert}
      title="This couldn’t be loaded"
      action={<Button onClick={retry}>Try again</Button>}
    >
      {explain(error)}
    </Empty>
  );
}

/** It appears late, so that a quick answer causes no flicker. */
export function Loading() {
  return (
    <div role="status" aria-label="Loading" className="m-auto flex animate-late justify-center p-8 text-muted">
      <LoaderCircle className="size-5 animate-spin" />
    </div>
  );
}

/** Shows a query's data, or that it is loading or has failed. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={() => void query.refetch()} /> : <Loading />;
}

const broken = (
  <Empty
    icon={TriangleAlert}
    title="This couldn’t be shown"
    action={<Button onClick={() => location.reload()}>Reload</Button>}
  >
    You may be offline, or Holdfast may have been updated. Your drafts and unsent messages are kept.
  </Empty>
);

export class Boundary extends Component<{ fallback?: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    return this.state.failed ? (this.props.fallback ?? broken) : this.props.children;
  }
}
