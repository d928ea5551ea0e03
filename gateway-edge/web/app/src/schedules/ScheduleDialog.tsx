import { create } from "@bufbuild/protobuf";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { serverNow } from "@/api/clock";
import { ChannelPurpose, type Conversation, ConversationSchema } from "@/api/types";
import { useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import type { Schedule } from "@/gen/holdfast/v1/schedule_pb";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Button } from "@/ui/Button";
import { Field, Select } from "@/ui/Field";
import { FormDialog } from "@/ui/Form";
import { toast } from "@/ui/toast";
import { changing, newClientId } from "@/work/changes";
import { addDays, addMinutes, dayPart, localIn, nextHour, weekdayOf } from "@/work/days";
import { ChannelOptions, Options, Pair, useFields, ZoneSelect } from "@/work/fields";
import { isAgentId, placeName } from "@/work/places";
import { RepeatRule, RepeatSelect } from "@/work/RepeatFields";
import { draftOfRepeat, intervalOf, type RepeatDraft, repeatOf } from "@/work/repeat";
import { inSentence, ownZone, sayWhen } from "@/work/words";
import { MessageField } from "./MessageField";
import { Preview } from "./Preview";
import { scheduleApi, templatesQuery } from "./queries";

interface Props {
  /** A composer's draft, to send later. */
  draft?: { conversation: Conversation; text: string; onScheduled: () => void };
  /** A schedule to start from, since none can be edited. */
  like?: Schedule;
}

function rhythmOf(like?: Schedule): RepeatDraft {
  const repeat = draftOfRepeat(like?.repeat);
  return like?.intervalMinutes ? { ...repeat, kind: "interval", every: String(like.intervalMinutes), unit: 1 } : repeat;
}

export default function ScheduleDialog({ draft, like }: Props) {
  const workspace = useWorkspace();
  const { organizationId, agents } = workspace;
  const conversations = useConversations();
  const templates = useQuery(templatesQuery(organizationId)).data ?? [];
  const directs = new Map(
    conversations.filter(({ agentId, title }) => agentId && !title).map(({ agentId, id }) => [agentId, id]),
  );

  const [{ clientScheduleId, to: chosen, text, first, timeZone, repeat }, set] = useFields(() => {
    const home = conversations.find(({ purpose, projectId }) => purpose === ChannelPurpose.AUTOMATIONS && !projectId);
    const timeZone = like?.timeZone || ownZone;
    return {
      clientScheduleId: newClientId(),
      /** A conversation, or an agent with whom there is none yet. */
      to: draft?.conversation.id ?? like?.conversationId ?? home?.id ?? "",
      text: draft?.text ?? like?.text ?? "",
      first: like?.nextRunAt ? localIn(timeZone, msOf(like.nextRunAt)) : nextHour(serverNow()),
      timeZone,
      repeat: rhythmOf(like),
    };
  });
  const timing = useMemo(
    () => ({ firstSendLocal: first, timeZone, intervalMinutes: intervalOf(repeat), repeat: repeatOf(repeat) }),
    [first, timeZone, repeat],
  );
  const to = directs.get(chosen) ?? chosen;
  const template = templates.find((listed) => listed.text === text);

  async function save() {
    const opened = isAgentId(to) ? await api.chat.openDirect({ organizationId, agentId: to }) : undefined;
    const call = scheduleApi.createSchedule({
      organizationId,
      conversationId: opened?.conversation?.id ?? to,
      clientScheduleId,
      ...(template ? { templateId: template.id } : { text }),
      ...timing,
    });
    const { schedule } = await changing(organizationId, WorkKind.SCHEDULE, call);
    if (!draft) return navigate(paths.page(organizationId, `schedules/${schedule?.id}`));
    draft.onScheduled();
    toast(`It will be sent ${inSentence(sayWhen(msOf(schedule?.nextRunAt)))}, and waits in Schedules.`);
  }

  return (
    <FormDialog
      wide
      title={draft ? "Send later" : "New schedule"}
      description={
        draft
          ? `To ${placeName(draft.conversation, workspace)}, in your name. The app needn’t be open then.`
          : "It posts in your name. In a channel, @mention the agents that should wake."
      }
      submit="Schedule"
      onSubmit={save}
    >
      {!draft && (
        <Pair>
          <Select label="Post to" required value={to} onChange={({ target }) => set({ to: target.value })}>
            {!to && <option value="">Choose…</option>}
            <ChannelOptions />
            <Options label="Agents" options={agents.map(({ id, name }) => ({ id: directs.get(id) ?? id, name }))} />
            <Options
              label="Sessions"
              options={conversations.flatMap(({ id, title, archived }) =>
                title && !archived ? { id, name: title } : [],
              )}
            />
          </Select>
          {templates.length > 0 && (
            <Select
              label="Template"
              value={template?.id ?? ""}
              onChange={({ target }) => set({ text: templates.find(({ id }) => id === target.value)?.text ?? "" })}
            >
              <option value="">None</option>
              {templates.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          )}
        </Pair>
      )}
      <MessageField
        conversation={conversations.find(({ id }) => id === to) ?? create(ConversationSchema, { agentId: to })}
        text={text}
        onChange={(text) => set({ text })}
      />
      <Pair>
        <div className="space-y-1.5">
          <Field
            label={repeat.kind === "never" ? "Send at" : "Start at"}
            type="datetime-local"
            value={first}
            onChange={({ target }) => set({ first: target.value })}
          />
          <Presets now={() => localIn(timeZone, serverNow())} onPick={(first) => set({ first })} />
        </div>
        <div className="space-y-1.5">
          <RepeatSelect intervals value={repeat} onChange={(repeat) => set({ repeat })} />
          <ZoneSelect value={timeZone} onChange={(timeZone) => set({ timeZone })} />
        </div>
      </Pair>
      <RepeatRule value={repeat} start={first} onChange={(repeat) => set({ repeat })} />
      <Preview timing={timing} />
    </FormDialog>
  );
}

const presets: Record<string, (now: string) => string> = {
  "In an hour": (now) => addMinutes(now, 60),
  "Tomorrow at 9": (now) => `${addDays(dayPart(now), 1)}T09:00`,
  "Monday at 9": (now) => `${addDays(dayPart(now), 8 - weekdayOf(now))}T09:00`,
};

function Presets({ now, onPick }: { now: () => string; onPick: (local: string) => void }) {
  return (
    <div className="flex flex-wrap gap-1">
      {Object.entries(presets).map(([label, at]) => (
        <Button key={label} className="h-7 px-2 text-xs text-soft" onClick={() => onPick(at(now()))}>
          {label}
        </Button>
      ))}
    </div>
  );
}
