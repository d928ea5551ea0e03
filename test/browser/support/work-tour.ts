import { button, composer, expect } from "./fixtures";
import type { tourHealth } from "./health-tour";
import { Person } from "./team";

type Guide = Parameters<typeof tourHealth>[0];

/** A day counted from today, on the clock of the browser, which is this machine's. */
const dayIn = (days: number) => new Date(Date.now() + days * 86_400_000).toLocaleDateString("sv");

const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const weekdays = { frequency: "FREQUENCY_WEEKLY", weekdays: [1, 2, 3, 4, 5] };

/** Gives the demo's team schedules, events and tasks, some of them from a newcomer who then loses their role. */
async function seed({ page }: Guide) {
  const { origin, pathname } = new URL(page.url());
  const [{ value: token }] = await page.context().cookies();
  const organizationId = pathname.split("/")[2];
  const { userId } = await new Person(origin, { token, organizationId, userId: "" }).call("AccountService/GetSelf");
  const sam = new Person(origin, { token, organizationId, userId });
  const noor = await sam.invite("Noor Aziz");
  const { agents } = await sam.call("ConnectorService/ListAgents");
  const agent = (name: string) => agents.find((listed) => listed.name === name).id;
  const conversationId = await sam.channel("incidents");
  const setRole = (role: string) => sam.call("OrganizationService/SetRole", { userId: noor.account.userId, role });

  const schedule = (by: Person, text: string, timing: object) =>
    by.call("ScheduleService/CreateSchedule", { conversationId, text, timeZone, ...timing });
  await setRole("ROLE_ADMIN");
  await schedule(noor, "@Echo list the certificates that expire this month", { intervalMinutes: 1440 });
  await setRole("ROLE_MEMBER");
  const text = "@Scout summarize last night’s errors, worst first.";
  await sam.call("ScheduleService/CreateTemplate", { name: "Morning summary", text });
  await schedule(sam, text, { firstSendLocal: `${dayIn(1)}T09:00`, repeat: weekdays });
  await schedule(sam, "The deploy freeze starts now.", { firstSendLocal: `${dayIn(3)}T17:00` });

  const event = (by: Person, title: string, start: string, end: string, more: object = {}) =>
    by.call("CalendarService/CreateEvent", { details: { title, start, end, timeZone, ...more } });
  const at = (days: number, from: string, to: string) => [`${dayIn(days)}T${from}`, `${dayIn(days)}T${to}`] as const;
  await event(sam, "Stand-up", ...at(-7, "09:30", "09:45"), { repeat: weekdays });
  await event(sam, "Deploy freeze", dayIn(0), dayIn(2), { allDay: true });
  await event(sam, "Load test", ...at(0, "10:00", "12:00"));
  await event(sam, "Lunch with Lena", ...at(0, "11:30", "12:30"));
  for (const title of ["Pairing", "Dentist"]) await event(sam, title, ...at(0, "11:30", "12:00"));
  const { event: retro } = await event(sam, "Retro", ...at(-1, "15:00", "16:00"));
  await sam.call("CalendarService/CancelEvent", { eventId: retro.id });
  await event(noor, "Release review", ...at(0, "14:00", "15:00"), {
    userIds: [userId],
    location: "Room 2",
    meetingLink: "https://meet.example.org/release",
    description: "Go or no go for **2.4**.",
    reminderMinutes: [10, 1440],
  });

  const task = (by: Person, title: string, more: object) =>
    by.call("TaskService/CreateTask", { conversationId, details: { title, timeZone, ...more } });
  await task(noor, "Write the post-mortem", { assigneeId: userId, due: dayIn(-2), priority: "TASK_PRIORITY_HIGH" });
  await task(sam, "Rotate the staging keys", { assigneeId: noor.account.userId, status: "TASK_STATUS_IN_PROGRESS" });
  await task(sam, "Find the slowest queries", { assigneeId: agent("Echo"), due: dayIn(2), category: "Performance" });
  await task(sam, "Check the backups", {
    assigneeId: agent("Scout"),
    notes: "Restore the newest one, and compare the row counts.",
    due: new Date(Date.now() + 1500).toISOString(),
    runAtDue: true,
    repeat: { frequency: "FREQUENCY_DAILY" },
  });
}

/** The screens of schedules, templates, the calendar, tasks and the inbox. */
export async function tourWork(guide: Guide) {
  const { page, stop, dialog, jump } = guide;
  const follow = (name: string | RegExp) => page.getByRole("main").getByRole("link", { name }).first().click();
  const narrow = (page.viewportSize()?.width ?? 0) < 640;
  await seed(guide);

  await jump("Inbox");
  await stop("inbox", "Noor Aziz invited you");
  await follow("Release review");
  await stop("event", "No answer yet");
  await button(page, "Close event").click();
  await stop("calendar-month", "Deploy freeze");
  await page.getByRole("radio", { name: "Week" }).check();
  await stop("calendar-week", "Stand-up");
  if (!narrow) {
    await page.getByRole("button", { name: /^\d more$/ }).click();
    await stop("calendar-day", "Dentist");
  }
  await button(page, "New event").click();
  await page.getByLabel("Repeat", { exact: true }).selectOption("Weekly");
  await page.getByLabel("Guests").fill("Sco");
  await page.keyboard.press("Enter");
  await dialog("new-event", "An agent wakes");

  await jump("Tasks");
  await stop("tasks", "Check the backups");
  await follow("Check the backups");
  await stop("task", "Open its conversation");
  await button(page, "Edit task").click();
  await dialog("edit-task", "Run at the due time");
  await button(page, "Close task").click();
  await follow("Find the slowest queries");
  await page.getByRole("radio", { name: "Thread" }).check();
  await stop("task-thread", "is assigned to you");

  await jump("Schedules");
  await stop("schedules", "Every weekday");
  await follow(/summarize/);
  await stop("schedule", "It hasn’t run yet");
  await jump("Templates");
  await stop("settings-templates", "Morning summary");
  await jump("Echo");
  await composer(page).fill("What changed since yesterday?");
  await button(page, "Send later").click();
  await page.getByLabel("Repeat", { exact: true }).selectOption("Every weekday");
  await expect(page.getByRole("list", { name: "Next runs" }).getByRole("listitem")).toHaveCount(5);
  await dialog("send-later", "Will wake Echo");
  await composer(page).fill("");
}
