import { useState } from "react";
import type { Retention } from "@/api/types";
import { Choice, Field } from "@/ui/Field";
import type { Values } from "@/ui/Form";

const usualDays = 30;

export function retentionOf(value: Values): { days: number; forever: boolean } {
  const choice = value("retention");
  return { forever: choice === "forever", days: choice === "usual" ? usualDays : Number(value("days")) };
}

/** The fields that retentionOf reads. Nothing is chosen beforehand, since deleting must be someone's decision. */
export function RetentionChoice({ current }: { current?: Retention }) {
  const [choice, setChoice] = useState(
    current && (current.forever ? "forever" : current.days === usualDays ? "usual" : "other"),
  );
  const option = (value: typeof choice) => ({
    type: "radio",
    name: "retention",
    required: true,
    value,
    checked: choice === value,
    onChange: () => setChoice(value),
  });
  return (
    <fieldset className="space-y-2.5">
      <legend className="font-medium">Keep messages and files</legend>
      <div className="flex flex-wrap gap-x-5 gap-y-2.5 [&_span]:font-normal">
        <Choice label={`${usualDays} days`} {...option("usual")} />
        <Choice label="Another period" {...option("other")} />
        <Choice label="For ever" {...option("forever")} />
      </div>
      {choice === "other" && (
        <Field label="Days" name="days" type="number" min={1} max={36_500} defaultValue={current?.days || 365} />
      )}
    </fieldset>
  );
}
