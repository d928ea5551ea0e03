import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const looks = {
  plain: "border border-edge bg-raised hover:bg-sunken",
  primary: "bg-accent text-white enabled:hover:brightness-110",
  danger: "bg-danger-solid text-white enabled:hover:brightness-110",
  quiet: "text-soft hover:bg-hover",
};

export type Look = keyof typeof looks;

export function Button({ look = "plain", className, ...rest }: ComponentProps<"button"> & { look?: Look }) {
  return <button type="button" className={clsx("button", looks[look], className)} {...rest} />;
}

export function IconButton({
  icon: Icon,
  label,
  className,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx(
        "inline-flex size-7 shrink-0 items-center justify-center rounded-lg text-muted hover:bg-hover hover:text-ink aria-expanded:bg-active pointer-coarse:size-9",
        className,
      )}
      {...rest}
    >
      <Icon />
    </button>
  );
}
