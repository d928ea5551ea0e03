import { useId } from "react";

interface Props<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

/** One choice among a few, side by side. */
export function Segments<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <fieldset aria-label={label} className="flex w-fit min-w-0 rounded-lg bg-hover p-0.5">
      {(Object.keys(options) as Value[]).map((option) => (
        <label
          key={option}
          className="relative rounded-md px-3 py-1 font-medium text-muted outline-link has-checked:bg-thumb has-checked:text-ink has-checked:shadow-sm has-focus-visible:outline-2 pointer-coarse:py-2"
        >
          <input
            type="radio"
            name={name}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            checked={option === value}
            onChange={() => onChange(option)}
          />
          {options[option]}
        </label>
      ))}
    </fieldset>
  );
}
