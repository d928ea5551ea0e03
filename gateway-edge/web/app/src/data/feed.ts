import { createStore } from "zustand";
import { isHidden } from "@/api/errors";
import type { ChipPush, ListMessagesResponse, Message, MessagePush, Position } from "@/api/types";

export type Push = MessagePush | ChipPush;

export interface PageRequest {
  pageSize: number;
  pageToken?: string;
  aroundMessageId?: string;
}

export interface FeedState {
  /** An unbroken stretch of the history, oldest first. */
  messages: Message[];
  olderToken: string;
  /** Empty when the stretch reaches the present. Only then do new messages join it. */
  newerToken: string;
  /** Rises whenever the stretch is replaced by another. It is 0 until the first read. */
  opening: number;
  /** The message that this stretch was opened at, if not the newest. */
  openedAt: string;
  error: unknown;
}

const firstPageSize = 50;
const pageSize = 100;
const rereadPageSize = 1000;
const rereadPagesMax = 5;

/** Keeps part of a conversation or thread up to date, by merging reads with pushes. */
export class Feed {
  readonly store = createStore<FeedState>(() => ({
    messages: [],
    olderToken: "",
    newerToken: "",
    opening: 0,
    openedAt: "",
    error: undefined,
  }));
  /** The message that the person has gone or scrolled to. Empty at the end. */
  viewedId = "";

  /** Where the journal stood when each message was read. A push up to there is old news. */
  private readAt = new Map<string, Position | undefined>();
  /** What has happened since the read under way began, which its answer may lack. */
  private meanwhile: (() => void)[] | undefined;
  private reads = Promise.resolve();
  private extending = false;

  constructor(
    private readonly list: (page: PageRequest) => Promise<ListMessagesResponse>,
    private readonly belongs: (message: Message, held: Message[]) => boolean,
  ) {}

  get state() {
    return this.store.getState();
  }

  /** Starts again at the newest messages, or around one. */
  open(messageId = "") {
    return this.inTurn(() => this.readAround(messageId));
  }

  /** Adds a page at one end, unless one is already on its way. */
  async extend(end: "older" | "newer") {
    if (this.extending) return;
    this.extending = true;
    await this.inTurn(async () => {
      const pageToken = end === "older" ? this.state.olderToken : this.state.newerToken;
      if (!pageToken) return undefined;
      const page = await this.list({ pageSize, pageToken });
      return () => {
        const added = this.noteRead(
          page,
          page.messages.filter(({ id }) => !this.readAt.has(id)),
        );
        const { messages } = this.state;
        return end === "older"
          ? { messages: [...added, ...messages], olderToken: page.nextPageToken }
          : { messages: [...messages, ...added], newerToken: page.newerPageToken };
      };
    });
    this.extending = false;
  }

  /** Makes up for lost pushes. The view stays still, unless there is too much to read again. */
  catchUp() {
    return this.inTurn(async () => {
      const { messages, newerToken, opening } = this.state;
      const [first] = messages;
      if (!opening) return this.reopen();
      if (newerToken || messages.length > rereadPageSize)
        return (await this.readHeld().catch(unlessGone)) ?? this.reopen();
      for (const size of [Math.min(messages.length + firstPageSize, rereadPageSize), rereadPageSize]) {
        const page = await this.list({ pageSize: size });
        const from = first?.sequence ?? 0n;
        if (page.nextPageToken && (page.messages[0]?.sequence ?? 0n) > from) continue;
        return () => {
          this.readAt.clear();
          const kept = page.messages.filter(({ sequence }) => sequence >= from);
          const reachesStart = !page.nextPageToken && kept.length === page.messages.length;
          return { messages: this.noteRead(page, kept), ...(reachesStart && { olderToken: "" }) };
        };
      }
      return this.reopen();
    });
  }

  push(push: Push) {
    this.nowAndAfterRead(() => {
      const id = "messageId" in push ? push.messageId : push.message?.id;
      if (!id || covers(this.readAt.get(id), push.position)) return;
      if ("messageId" in push) this.change(id, (message) => withDeliveries(message, push));
      else if (this.readAt.has(id)) this.change(id, (message) => push.message ?? message);
      else if (push.message) this.insert(push.message, push.changed);
    });
  }

  /** Shows the person's own message as soon as it is stored, if its push has not yet. */
  add(message: Message) {
    this.nowAndAfterRead(() => this.readAt.has(message.id) || this.insert(message, false));
  }

  private nowAndAfterRead(apply: () => void) {
    this.meanwhile?.push(apply);
    apply();
  }

  private change(id: string, changed: (message: Message) => Message) {
    if (!this.readAt.has(id)) return;
    const { messages } = this.state;
    const index = messages.findLastIndex((message) => message.id === id);
    const message = messages[index];
    if (message) this.store.setState({ messages: messages.with(index, changed(message)) });
  }

  private insert(message: Message, changed: boolean) {
    const { messages, opening, olderToken, newerToken } = this.state;
    if (!opening || newerToken || !this.belongs(message, messages)) return;
    const index = messages.findLastIndex(({ sequence }) => sequence < message.sequence) + 1;
    if (index === 0 && (olderToken || changed)) return;
    this.readAt.set(message.id, undefined);
    this.store.setState({ messages: messages.toSpliced(index, 0, message) });
  }

  /** Reads the stretch again from its first message on. Gives nothing if that takes too many pages. */
  private async readHeld() {
    const { messages, newerToken } = this.state;
    if (messages.length > rereadPagesMax * rereadPageSize) return undefined;
    const size = Math.min(messages.length, rereadPageSize);
    const first = await this.list({ pageSize: size, aroundMessageId: messages[Math.floor(size / 2)]?.id });
    const pages = [first];
    let last = first;
    while (last.newerPageToken && (!newerToken || endOf(last.messages) < endOf(messages))) {
      if (pages.length === rereadPagesMax) return undefined;
      last = await this.list({ pageSize: rereadPageSize, pageToken: last.newerPageToken });
      pages.push(last);
    }
    return () => {
      this.readAt.clear();
      return {
        messages: pages.flatMap((page) => this.noteRead(page, page.messages)),
        olderToken: first.nextPageToken,
        newerToken: last.newerPageToken,
      };
    };
  }

  /** Starts again where the person is, or at the end if that message has gone. */
  private async reopen() {
    const there = this.viewedId ? await this.readAround(this.viewedId).catch(unlessGone) : undefined;
    return there ?? this.readAround("");
  }

  private async readAround(messageId: string) {
    this.viewedId = messageId;
    const page = await this.list({ pageSize: firstPageSize, aroundMessageId: messageId });
    return () => {
      this.readAt.clear();
      this.viewedId = messageId;
      return {
        messages: this.noteRead(page, page.messages),
        olderToken: page.nextPageToken,
        newerToken: page.newerPageToken,
        opening: this.state.opening + 1,
        openedAt: messageId,
      };
    };
  }

  private noteRead(page: ListMessagesResponse, messages: Message[]) {
    for (const { id } of messages) this.readAt.set(id, page.position);
    return messages;
  }

  /** Runs reads one at a time. Each gives a function that merges its answer into the state as it then is. */
  private inTurn(read: () => Promise<(() => Partial<FeedState>) | undefined>) {
    this.reads = this.reads.then(async () => {
      this.meanwhile = [];
      try {
        const merge = await read();
        this.store.setState({ ...merge?.(), error: undefined });
        for (const apply of this.meanwhile) apply();
      } catch (error) {
        this.store.setState({ error });
      }
      this.meanwhile = undefined;
    });
    return this.reads;
  }
}

const endOf = (messages: Message[]) => messages.at(-1)?.sequence ?? 0n;

function unlessGone(error: unknown): undefined {
  if (!isHidden(error)) throw error;
}

function covers(read: Position | undefined, pushed: Position | undefined): boolean {
  return read !== undefined && pushed?.epoch === read.epoch && pushed.sequence <= read.sequence;
}

function withDeliveries(message: Message, { chip, deliveries }: ChipPush): Message {
  const byId = new Map([...message.deliveries, ...deliveries].map((delivery) => [delivery.id, delivery]));
  return { ...message, chip, deliveries: [...byId.values()] };
}
