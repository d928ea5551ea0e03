import clsx from "clsx";
import type { CSSProperties } from "react";

const sizes = {
  small: "size-5 text-[0.625rem]",
  medium: "size-8 text-xs",
  large: "size-12 text-lg",
};

const hues = [25, 60, 100, 150, 190, 230, 265, 300, 345];

interface Props {
  name: string;
  /** People are round. Agents and organizations are square. */
  square?: boolean;
  size?: keyof typeof sizes;
}

export function Avatar({ name, square, size = "medium" }: Props) {
  const initials = (name.match(/(?<![\p{L}\p{N}\p{M}])[\p{L}\p{N}]/gu) ?? []).slice(0, size === "small" ? 1 : 2);
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return (
    <span
      aria-hidden
      data-initials={initials.join("").toUpperCase()}
      className={clsx(
        "avatar before:content-[attr(data-initials)]",
        sizes[size],
        square ? "rounded-[28%]" : "rounded-full",
      )}
      style={{ "--hue": hues[hash % hues.length] } as CSSProperties}
    />
  );
}
