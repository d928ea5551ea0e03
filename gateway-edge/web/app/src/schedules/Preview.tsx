import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { explain } from "@/api/errors";
import { useWorkspace } from "@/data/workspace";
import type { Repeat } from "@/gen/holdfast/v1/repeat_pb";
import { formatTime, msOf } from "@/lib/format";
import { useSettled } from "@/lib/hooks";
import { dayOf } from "@/work/days";
import { ownZone, sayDay, zoneName } from "@/work/words";
import { scheduleApi } from "./queries";

export interface Timing {
  firstSendLocal: string;
  timeZone: string;
  intervalMinutes: number;
  repeat?: Repeat;
}

const settleMs = 250;

/** The first five times, as the server works them out. `timing` must keep its identity while it is unchanged. */
export function Preview({ timing }: { timing: Timing }) {
  const { organizationId } = useWorkspace();
  const asked = useSettled(timing, settleMs);
  const { data, error } = useQuery({
    queryKey: [organizationId, "schedule times", asked],
    queryFn: () => scheduleApi.previewSchedule({ organizationId, ...asked }),
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
  });
  return (
    <div aria-live="polite" className="min-h-19">
      <p className="mb-2 text-xs font-medium text-muted">Will be sent, in {zoneName(ownZone)}</p>
      {error ? (
        <p className="flex gap-2 text-warn">
          <CircleAlert className="mt-0.5" /> {explain(error)}
        </p>
      ) : (
        <ol aria-label="Next runs" className="grid grid-cols-3 gap-1.5 text-[0.8125rem] tabular-nums sm:grid-cols-5">
          {data?.times.map(msOf).map((ms) => (
            <li key={ms} className="rounded-lg bg-hover px-2.5 py-1.5 first:bg-accent-soft first:text-link">
              <span className="block font-medium">{sayDay(dayOf(ms))}</span> {formatTime(ms)}
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}
