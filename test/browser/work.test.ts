import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, choose, composer, expect, message, networkErrors, sidebar, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

// It is 5:45 ahead of UTC all year, so a time that is sent without its zone cannot pass.
const timeZone = "Asia/Katmandu";
test.use({ timezoneId: timeZone });

const local = (ms: number) =>
  new Date(ms).toLocaleString("sv", { timeZone, dateStyle: "short", timeStyle: "short" }).replace(" ", "T");
const dayIn = (days: number) => local(Date.now() + days * 86_400_000).slice(0, 10);

const dialog = (page: Page) => page.getByRole("dialog");
const field = (page: Page, label: string) => dialog(page).getByLabel(label, { exact: true });
const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const list = (page: Page, name: string) => page.getByRole("list", { name, exact: true });
const link = (page: Page, name: string | RegExp) => page.getByRole("main").getByRole("link", { name });

async function submit(page: Page, name: string) {
  await button(dialog(page), name).click();
  await expect(dialog(page)).toBeHidden();
}

async function jump(page: Page, name: string) {
  await page.keyboard.press("Control+k");
  await dialog(page).getByRole("combobox").fill(name);
  await page.keyboard.press("Enter");
}

test("a schedule, an event and a task that are made in the app each wake an agent", async ({ mina, open }) => {
  test.slow();
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, "schedules");
  await expect(page.getByText("Nothing is scheduled")).toBeVisible();

  await page.keyboard.press("n");
  await field(page, "Message").fill("@A");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toBeHidden();
  await field(page, "Post to").selectOption("Ada");
  await field(page, "Message").fill("Report on the night");
  await field(page, "Repeat").selectOption("Daily");
  await expect(field(page, "Time zone")).toHaveValue(timeZone);
  await expect(dialog(page).getByText("Will wake Ada")).toBeVisible();
  // The first whole minute that is safely over the 30 seconds that a schedule needs. The rest is done meanwhile.
  const dueMs = Math.ceil((Date.now() + 40_000) / 60_000) * 60_000;
  await field(page, "Start at").fill(local(dueMs));
  await expect(list(page, "Next runs").getByRole("listitem")).toHaveCount(5);
  await submit(page, "Schedule");
  await expect(panel(page, "Schedule")).toContainText("It hasn’t run yet");

  const tasks = await open(mina, "tasks");
  await jump(tasks, "New task");
  await field(tasks, "Title").fill("Check the backups");
  await field(tasks, "Assignee").selectOption("Ada");
  await dialog(tasks).getByLabel("Run at the due time").check();
  await field(tasks, "Due").fill(local(dueMs).slice(0, 10));
  await field(tasks, "At").fill(local(dueMs).slice(11));
  await submit(tasks, "Create task");
  await expect(panel(tasks, "Task")).toContainText("None yet");

  const other = await open(mina, "calendar");
  await button(other, "New event").click();
  await field(other, "Title").fill("Release review");
  await field(other, "Starts").fill(local(dueMs + 10 * 60_000));
  await expect(field(other, "Ends")).toHaveValue(local(dueMs + 70 * 60_000));
  await field(other, "Guests").fill("ada");
  await other.keyboard.press("Enter");
  await submit(other, "Create event");
  await expect(panel(other, "Event")).toContainText("10 minutes before");
  (await ada.turn("You are invited to the event")).reply("Noted");

  await jump(other, "New task");
  await field(other, "Title").fill("Tidy the logs");
  await field(other, "Assignee").selectOption("Ada");
  await submit(other, "Create task");
  await other.getByRole("radio", { name: "Thread" }).check();
  (await ada.turn("Task ")).reply("On it");
  await other.getByRole("textbox", { name: "Reply in thread" }).fill("How far are you?");
  await other.keyboard.press("Enter");
  (await ada.turn("How far are you?")).reply(`They are tidy.\nDONE ${other.url().split("/").at(-1)}`);
  await expect(panel(other, "Task")).toContainText("They are tidy.");
  await expect(button(panel(other, "Task"), "Reopen")).toBeVisible();
  await expect(link(other, "Tidy the logs")).toBeHidden();

  const calls: string[] = [];
  await expect(link(tasks, "Tidy the logs")).toBeHidden();
  const quietFrom = Date.now() + 5000;
  page.on("request", (request) => Date.now() > quietFrom && Date.now() < dueMs && calls.push(request.url()));
  await expect(list(page, "History")).toContainText("Posted", { timeout: 120_000 });
  expect(calls, "a waiting page asks for nothing").toEqual([]);
  // Both go to one conversation, in either order, and the second waits for the first to be answered.
  await Promise.all(
    ["Report on the night", "Reminder: the event"].map(async (text) => (await ada.turn(text)).reply(`Awake: ${text}`)),
  );
  await link(page, "View the message").click();
  await expect(message(page, "Awake: Report on the night")).toBeVisible();
  await expect(message(page, "Awake: Reminder: the event")).toBeVisible();

  const run = await ada.turn("Check the backups");
  await expect(list(tasks, "Runs")).toContainText("Running");
  run.reply("They restore.");
  await expect(list(tasks, "Runs")).toContainText("Ran");
  await link(tasks, "Open its conversation").click();
  await expect(message(tasks, "They restore.")).toBeVisible();
});

test("a template is sent later, paused, resumed, taken over and deleted", async ({ mina, open, tolerated }) => {
  tolerated.push(/status of 400 .*PreviewSchedule/, /status of 40[34] .*\/(GetSchedule|ListSchedule|ListAlerts)/);
  const omar = await mina.invite("Omar");
  const setRole = (role: string) => mina.call("OrganizationService/SetRole", { userId: omar.account.userId, role });
  await setRole("ROLE_ADMIN");
  const page = await open(omar, "settings/templates");
  await button(page, "New template").click();
  await field(page, "Name").fill("Nudge");
  await field(page, "Text").fill("Hours, please");
  await submit(page, "Create template");

  await jump(page, "Mina");
  await expect(button(page, "Use a template")).toBeVisible();
  await expect(button(page, "Send later")).toBeHidden();
  await jump(page, "general");
  await button(page, "Use a template").click();
  await submit(page, "Use Nudge");
  await expect(composer(page)).toHaveValue("Hours, please");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Alt+Enter");
  await field(page, "Send at").fill(`${dayIn(-1)}T09:00`);
  await expect(dialog(page)).toContainText("more than 30 seconds");
  await button(page, "Tomorrow at 9").click();
  await expect(list(page, "Next runs")).toHaveText(/^Tomorrow 9:00\sAM$/);
  await submit(page, "Schedule");
  await expect(composer(page)).toHaveValue("");
  const [made] = (await mina.call("ScheduleService/ListSchedules")).schedules;
  expect(made).toMatchObject({ nextRunAt: `${dayIn(1)}T03:15:00Z`, templateId: expect.any(String) });

  const minas = await open(mina, `schedules/${made.id}`);
  await button(minas, "Pause").click();
  await expect(panel(minas, "Schedule")).toContainText("Only Omar can resume it");
  await jump(page, "Schedules");
  await list(page, "Paused").getByRole("link").click();
  await button(page, "Resume").click();
  await expect(list(minas, "Coming up")).toContainText("Hours, please");

  await setRole("ROLE_MEMBER");
  await expect(page.getByText("Schedules are for Owners and Admins")).toBeVisible();
  await expect(sidebar(page).getByRole("link", { name: "Schedules" })).toBeHidden();
  await expect(list(minas, "Stopped")).toContainText("Hours, please");
  await button(minas, "Take over").click();
  await submit(minas, "Take over");
  await expect(panel(minas, "Schedule")).toContainText(/Active.*Posts asMina Okafor/);
  await button(minas, "Delete schedule").click();
  await submit(minas, "Delete");
  await expect(minas.getByText("Nothing is scheduled")).toBeVisible();
});

test("a guest is told of an event, answers, and sees it moved and called off", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const omars = await open(omar, "inbox");
  await expect(omars.getByText("Nothing needs you")).toBeVisible();
  const page = await open(mina, "calendar?day=2031-03-04");
  await button(page, "New event on Tuesday, March 4, 2031").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(field(page, "Starts")).toHaveValue("2031-03-11T09:00");
  await field(page, "Title").fill("<b>Sync</b>");
  await field(page, "Time zone").selectOption("Europe/Berlin");
  await field(page, "Repeat").selectOption("Weekly");
  await dialog(page).getByRole("combobox", { name: "Ends" }).selectOption("after");
  await dialog(page).getByLabel("times").fill("3");
  await field(page, "Guests").fill(" @OM");
  await page.keyboard.press("Enter");
  await submit(page, "Create event");
  await expect(link(page, /^<b>Sync<\/b>, 1:45/)).toHaveCount(3);
  await expect(panel(page, "Event")).toContainText(/9:00\sAM in Europe\/Berlin/);

  await expect(sidebar(omars).getByRole("link", { name: "Inbox 1 unread" })).toBeVisible();
  await expect(omars).toHaveTitle(/^\(1\)/);
  await link(omars, "Sync").click();
  await button(omars, "Maybe").click();
  await expect(list(page, "Guests")).toContainText("OmarMaybe");
  await expect(sidebar(omars).getByRole("link", { name: "Inbox", exact: true })).toBeVisible();
  await expect(button(omars, "Edit event")).toBeHidden();

  await button(page, "Edit event").click();
  const eventId = new URL(page.url()).pathname.split("/").at(-1);
  await mina.call("CalendarService/UpdateEvent", { eventId, details: { location: "Roof" }, updateMask: "location" });
  await field(page, "Starts").fill("2031-03-11T10:00");
  await submit(page, "Save");
  await expect(panel(omars, "Event")).toContainText(/2:45\s–\s3:45\sPM.*Roof/);

  await link(page, "Sync").nth(1).click();
  await choose(page, "Event actions", "Call off");
  await submit(page, "Call it off");
  await expect(
    list(omars, "Month").getByLabel("Tuesday, March 18, 2031", { exact: true }).getByRole("link"),
  ).toHaveAccessibleName(/cancelled/);
  await expect(link(omars, /cancelled/)).toHaveCount(1);
  await omars.keyboard.press("w");
  await expect(list(omars, "Week").getByRole("link")).toHaveCount(1);

  const saved = page.waitForEvent("download");
  await choose(page, "Calendar actions", "Export as iCalendar");
  expect((await saved).suggestedFilename()).toBe("Acme.ics");
  expect(readFileSync(await (await saved).path(), "utf8")).toContain("DTSTART;TZID=Europe/Berlin:20310311T100000");
});

test("a person is told of a task, comments on it and finishes it", async ({ mina, open, tolerated }) => {
  tolerated.push(/status of 404 .*TaskService\//);
  const omar = await mina.invite("Omar");
  const omars = await open(omar, "tasks");
  await omars.context().grantPermissions(["notifications"]);
  await omars.reload();
  const page = await open(mina, "tasks");
  await button(page, "Create a task").click();
  await field(page, "Title").fill("Renew the domain");
  await field(page, "Due").fill(dayIn(2));
  await field(page, "Reminders").selectOption("1 hour before");
  await submit(page, "Create task");
  await page.getByRole("radio", { name: "Thread" }).check();
  await page.getByLabel("Comment").fill("For two years");
  await button(page, "Start the thread").click();
  await expect(panel(page, "Task").getByRole("article").last()).toContainText("For two years");

  await button(page, "Edit task").click();
  await field(page, "Assignee").selectOption("Omar");
  await field(page, "Due").fill(dayIn(-2));
  await submit(page, "Save");
  await expect(list(omars, "Overdue")).toContainText("Renew the domain");
  const shown = () =>
    omars.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body }) => `${title}: ${body}`),
    );
  await expect.poll(shown).toContainEqual(expect.stringContaining("Renew the domain: Mina Okafor assigned it to you"));

  await link(omars, "Renew the domain").click();
  await expect(panel(omars, "Task")).toContainText("1 hour before");
  await omars.keyboard.press("Escape");
  await expect(link(omars, "Renew the domain")).toBeFocused();
  await jump(page, "Inbox");
  await button(omars, "Mark Renew the domain as done").click();
  await expect(omars.getByText("Nothing to do")).toBeVisible();
  await expect(list(page, "Today")).toContainText("Omar finished it");
  await button(page, "Mark all as read").click();
  await expect(page.getByRole("img", { name: "unread" })).toBeHidden();

  await omars.getByRole("radio", { name: "Closed" }).check();
  await link(omars, "Renew the domain").click();
  await link(page, "Renew the domain").click();
  await choose(page, "Task actions", "Delete");
  await submit(page, "Delete");
  await expect(omars.getByText("This task isn’t available")).toBeVisible();
});

test("a run waits for its Gateway, is missed, and is started again by hand", async ({ mina, open, tolerated }) => {
  tolerated.push(networkErrors);
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, "tasks");
  ada.disconnect();
  const due = (ms: number) => new Date(Date.now() + ms).toISOString();
  const details = { title: "Check the backups", assigneeId: ada.agentId, runAtDue: true, due: due(2000) };
  const { task } = await mina.call("TaskService/CreateTask", { details });
  await expect(list(page, "Today")).toContainText("Waiting");

  await page.context().setOffline(true);
  await link(page, "Check the backups").click();
  await expect(panel(page, "Task")).toContainText("This couldn’t be loaded");
  await mina.call("TaskService/UpdateTask", { taskId: task.id, details: { due: due(86_400_000) }, updateMask: "due" });
  await page.context().setOffline(false);
  await expect(list(page, "Runs")).toContainText("Missed");

  await ada.connect();
  await button(page, "Run it now").click();
  (await ada.turn("Check the backups")).fail("rate_limit");
  await expect(list(page, "Runs")).toContainText(/Failed.*A fresh run took its place/);
  await expect(button(page, "Run it now")).toBeHidden();
});
