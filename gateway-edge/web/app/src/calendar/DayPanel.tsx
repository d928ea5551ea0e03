import type { UseQueryResult } from "@tanstack/react-query";
import { Panel, PanelBody } from "@/work/layout";
import { DayList } from "./Agenda";
import type { Entry } from "./entries";
import type { View } from "./view";

/** All of one day, for when the grid has no room for it. */
export function DayPanel({
  day,
  view,
  query,
  back,
}: {
  day: string;
  view: View;
  query: UseQueryResult<Entry[]>;
  back: string;
}) {
  return (
    <Panel kind="Day" back={back} query={query}>
      {() => (
        <PanelBody>
          <DayList day={day} view={view} />
        </PanelBody>
      )}
    </Panel>
  );
}
