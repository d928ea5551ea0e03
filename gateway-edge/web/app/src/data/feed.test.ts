import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import {
  Chip,
  ChipPushSchema,
  ListMessagesResponseSchema,
  type Message,
  MessagePushSchema,
  MessageSchema,
} from "@/api/types";
import { Feed, type PageRequest, type Push } from "./feed";

/** A server whose answers and pushes each wait until the test lets them through. */
class World {
  history: Message[] = [];
  answers: (() => void)[] = [];
  pushes: Push[] = [];
  private sequence = 0n;
  readonly feed = new Feed(
    (request) => {
      const page = this.read(request);
      return new Promise((resolve) => this.answers.push(() => resolve(page)));
    },
    () => true,
  );

  private read({ pageSize, pageToken = "", aroundMessageId }: PageRequest) {
    const { length } = this.history;
    const [direction, at] = pageToken.split(":");
    let end = direction === "older" ? Number(at) : direction === "newer" ? Number(at) + pageSize : length;
    if (aroundMessageId) end = Number(aroundMessageId) + Math.ceil(pageSize / 2);
    const start = Math.max(0, end - pageSize);
    return create(ListMessagesResponseSchema, {
      messages: this.history.slice(start, end),
      nextPageToken: start > 0 ? `older:${start}` : "",
      newerPageToken: end < length ? `newer:${end}` : "",
      position: { sequence: this.sequence },
    });
  }

  post(n = 1) {
    for (let i = 0; i < n; i++) {
      const message = create(MessageSchema, { id: String(this.history.length), sequence: ++this.sequence });
      this.history.push(message);
      this.pushes.push(create(MessagePushSchema, { message, position: { sequence: this.sequence } }));
    }
  }

  change(index: number, chip?: Chip) {
    const position = { sequence: ++this.sequence };
    const message = { ...(this.history[index] as Message), ...(chip ? { chip } : { text: `edit ${this.sequence}` }) };
    this.history[index] = message;
    this.pushes.push(
      chip
        ? create(ChipPushSchema, { messageId: message.id, chip, position })
        : create(MessagePushSchema, { message, position, changed: true }),
    );
  }

  deliver(n = this.pushes.length) {
    for (const push of this.pushes.splice(0, n)) this.feed.push(push);
  }

  async answer() {
    await new Promise(setImmediate);
    this.answers.shift()?.();
    await new Promise(setImmediate);
  }

  async settle() {
    do await this.answer();
    while (this.answers.length > 0);
    this.deliver();
  }

  expectUnbrokenAndCurrent() {
    const { messages, newerToken } = this.feed.state;
    const start = Number(messages[0]?.id ?? 0);
    expect(messages).toEqual(this.history.slice(start, newerToken ? start + messages.length : undefined));
  }
}

async function opened(length: number) {
  const world = new World();
  world.post(length);
  world.pushes = [];
  void world.feed.open();
  await world.settle();
  return world;
}

test("a push that is older than the read changes nothing", async () => {
  const world = await opened(1);
  world.change(0, Chip.SENT);
  world.change(0, Chip.WORKING);
  void world.feed.catchUp();
  await world.answer();
  world.deliver(1);
  expect(world.feed.state.messages[0]?.chip).toBe(Chip.WORKING);
});

test.each([
  { missed: 300, opening: 1 },
  { missed: 3000, opening: 2 },
])("after $missed lost pushes it is at opening $opening", async ({ missed, opening }) => {
  const world = await opened(200);
  world.post(missed);
  world.pushes = [];
  void world.feed.catchUp();
  await world.settle();
  expect(world.feed.state).toMatchObject({ opening, newerToken: "" });
  world.expectUnbrokenAndCurrent();
});

test.each([
  { at: "40", pages: 1 },
  { at: "", pages: 12 },
])("a stretch at '$at' with $pages older pages catches up in place", async ({ at, pages }) => {
  const world = await opened(1500);
  void world.feed.open(at);
  for (let page = 0; page < pages; page++) {
    void world.feed.extend("older");
    await world.settle();
  }
  const { opening, messages } = world.feed.state;
  world.change(Number(messages[3]?.id));
  world.post(5);
  world.pushes = [];
  void world.feed.catchUp();
  await world.settle();
  expect(world.feed.state.opening).toBe(opening);
  expect(world.feed.state.messages[0]?.id).toBe(messages[0]?.id);
  world.expectUnbrokenAndCurrent();
});

test("any order of reads, pushes and outages ends in an unbroken, current stretch", async () => {
  for (let seed = 1; seed <= 300; seed++) {
    let state = seed;
    const below = (n: number) => {
      state = (state * 48_271) % 2_147_483_647;
      return state % n;
    };
    const world = await opened(1 + below(300));
    const recent = () => world.history.length - 1 - below(Math.min(world.history.length, 120));
    const steps = [
      () => world.post(1 + below(3)),
      () => world.change(recent()),
      () => world.change(recent(), 1 + below(7)),
      () => world.deliver(below(6)),
      () => world.answer(),
      () => void world.feed.extend(below(2) ? "older" : "newer"),
      () => void world.feed.open(below(2) ? String(recent()) : ""),
      () => {
        world.post(1);
        world.feed.add(world.history.at(-1) as Message);
      },
      () => {
        world.post(below(2) * below(200));
        world.pushes = [];
        void world.feed.catchUp();
      },
    ];
    for (let i = 0; i < 40; i++) await steps[below(steps.length)]?.();
    await world.settle();
    world.expectUnbrokenAndCurrent();
  }
}, 60_000);
