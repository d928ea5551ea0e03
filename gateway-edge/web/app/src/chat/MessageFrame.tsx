import clsx from "clsx";
import type { ComponentProps } from "react";
import { useName } from "@/data/workspace";
import { formatExact, formatTime } from "@/lib/format";
import { Avatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";

interface Props extends ComponentProps<"article"> {
  authorId: string;
  byAgent?: boolean;
  atMs: number;
  continues: boolean;
}

/** A message's author and time, around its content. */
export function MessageFrame({ authorId, byAgent, atMs, continues, className, children, ...rest }: Props) {
  const name = useName(authorId);
  const author = authorId ? name : "Holdfast";
  return (
    <article
      tabIndex={-1}
      aria-label={`${author}, ${formatTime(atMs)}`}
      className={clsx(
        "group relative flex scroll-my-10 gap-3 px-3 py-0.5 hover:bg-sunken focus-visible:-outline-offset-2 md:px-5",
        !continues && "mt-2 pt-1.5",
        className,
      )}
      {...rest}
    >
      <div className="flex w-8 shrink-0 justify-center pt-0.5">
        {!continues &&
          (authorId ? <Avatar name={author} square={byAgent} /> : <img src="/icon.svg" alt="" className="size-8" />)}
        {continues && (
          <time
            title={formatExact(atMs)}
            className="invisible text-[0.625rem] leading-5 whitespace-nowrap text-muted md:group-hover:visible"
          >
            {formatTime(atMs)}
          </time>
        )}
      </div>
      <div className="max-w-4xl min-w-0 flex-1">
        {!continues && (
          <div className="flex items-baseline gap-2">
            <bdi className="truncate font-semibold">{author}</bdi>
            {byAgent && <Badge>Agent</Badge>}
            <time title={formatExact(atMs)} className="shrink-0 text-xs text-muted">
              {formatTime(atMs)}
            </time>
          </div>
        )}
        {children}
      </div>
    </article>
  );
}
