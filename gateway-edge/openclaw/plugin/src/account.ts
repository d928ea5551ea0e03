// One organization's connection: it takes messages in, keeps their turns in order, and ends each of them.

import { createStandardRawEventIngressMonitor } from "openclaw/plugin-sdk/channel-ingress-runtime";
import type { ChannelIngressMonitorLifecycle } from "openclaw/plugin-sdk/channel-outbound";
import type { Credential } from "./http.ts";
import { Link, type LinkOptions } from "./link.ts";
import { deliver, type Message, type Sent } from "./message.ts";
import { describe, type Frame, isOffer, isText, type Log, type Offer, Refusal } from "./protocol.ts";
import type { Store, TurnNote } from "./store.ts";
import { type Outcome, Turn, WORKING_MS } from "./turn.ts";

export type Lifecycle = ChannelIngressMonitorLifecycle;

/** The side of an account that faces OpenClaw. */
export type Host = LinkOptions & {
  sessionKey(offer: Offer): string;
  /** Runs a turn to its end. If it throws before the turn is adopted, the message is tried again. */
  run(turn: Turn, offer: Offer, lifecycle: Lifecycle): Promise<Outcome>;
  /** Waits for OpenClaw to finish a turn that it runs by itself. */
  watch(turn: Turn): Promise<Outcome>;
};

const ENDING_RETRY_MS = 25_000;

/** It outlives OpenClaw's restarts of the account, which any change of settings can cause, as its turns do. */
export class Account {
  readonly id: string;
  readonly store: Store;
  readonly link = new Link();
  credential: Credential;
  log: Log;
  /** The running turn of each conversation. */
  readonly #turns = new Map<string, Turn>();
  #running = false;

  constructor(id: string, store: Store, credential: Credential, log: Log) {
    this.id = id;
    this.store = store;
    this.credential = credential;
    this.log = log;
  }

  /** Serves the account until the signal fires. */
  async serve(host: Host, signal: AbortSignal): Promise<void> {
    ({ credential: this.credential, log: this.log } = host);
    const monitor = createStandardRawEventIngressMonitor({
      queue: this.store,
      inspect: (offer: Offer) => ({ eventId: offer.event_id, laneKey: offer.channel_id }),
      payload: {
        serialize: (offer) => JSON.stringify(offer),
        deserialize: (text) => JSON.parse(text),
        createClaimError: (kind) => new Error(`a stored message cannot be read (${kind})`),
      },
      classifyAdmissionError: () => undefined,
      deliver: (offer, lifecycle) => this.#handOver(host, offer, lifecycle),
      onError: (error) => this.log.error(`the queue of messages failed: ${describe(error)}`),
    });
    // One at a time, so that a stop cannot overtake its message.
    let arrivals = Promise.resolve();
    const onFrame = (frame: Frame) => {
      arrivals = arrivals
        .then(() => this.#admit(host, frame, monitor.receive))
        .catch((error) => this.log.error(`a message was not stored, and will come again: ${describe(error)}`));
    };
    const onReady = () => {
      monitor.start(); // Only now is it known what the server offers to a turn.
      for (const turn of this.#turns.values()) this.#signalWorking(turn);
      for (const ending of this.store.endings()) if (ending.type !== "turn.silent") void this.#sendEnding(ending);
    };
    this.#running = true;
    for (const note of this.store.openTurns()) {
      if (this.#turns.has(note.conversation)) continue;
      const turn = new Turn(note, true);
      this.#attend(turn, () => host.watch(turn)).catch((error) => this.log.error(describe(error)));
    }
    this.link.on("frame", onFrame).on("ready", onReady);
    try {
      await this.link.stayConnected(host, signal);
    } finally {
      this.#running = false;
      this.link.off("frame", onFrame).off("ready", onReady);
      await arrivals;
      await monitor.stop();
    }
  }

  /** Gives a conversation's running turn, if it still owes an answer. */
  openTurn(conversation: string): Turn | undefined {
    const turn = this.#turns.get(conversation);
    return turn?.ended ? undefined : turn;
  }

  /** Sends a reply or a post. Progress counts as such only while its turn is open. */
  async send(message: Message): Promise<Sent> {
    const open = this.openTurn(message.conversation);
    const turn = open?.note.eventId === message.eventId ? open : undefined;
    const progress = message.progress && turn !== undefined;
    try {
      const sent = await deliver(this, { ...message, progress });
      if (progress) {
        turn.progressCount++;
        turn.lastProgress = sent.lastFrame;
      } else if (message.eventId) {
        if (turn) turn.ended = true;
        this.store.endTurn(message.eventId);
      }
      return sent;
    } catch (error) {
      if (turn && !progress) turn.replyQueued = !(error instanceof Refusal && error.final);
      throw error;
    }
  }

  async #admit(host: Host, frame: Frame, receive: (offer: Offer) => Promise<unknown>): Promise<void> {
    const eventId = isText(frame.event_id) ? frame.event_id : "";
    if (frame.type === "turn.stop") return this.#stop(eventId);
    if (frame.type !== "message.inbound") return;
    const reject = (reason: string) => this.link.tell({ type: "message.rejected", event_id: eventId, reason });
    if (!isOffer(frame)) return reject("A field of the message is missing or malformed.");
    if (!host.agents().some((agent) => agent.id === frame.agent_id)) return reject("This Gateway has no such agent.");
    // A silence has no receipt. If it was lost, the server offers the message again.
    for (const ending of this.store.endings(eventId)) if (ending.type === "turn.silent") this.link.tell(ending);
    const running = this.openTurn(frame.channel_id);
    await receive(frame);
    this.link.tell({ type: "ack", event_id: eventId });
    if (running?.note.eventId === eventId) this.#signalWorking(running);
  }

  #stop(eventId: string): void {
    this.store.endTurn(eventId);
    for (const turn of this.#turns.values()) {
      if (turn.note.eventId !== eventId) continue;
      turn.ended = true;
      turn.stop.abort();
    }
  }

  /** Returns once OpenClaw has adopted the turn, so that long turns do not use up the monitor's eight places. */
  async #handOver(host: Host, offer: Offer, lifecycle: Lifecycle): Promise<void> {
    // OpenClaw would merge this message into a turn that is still running, and answer both at once.
    const cancelled = new Promise<void>((resolve) => lifecycle.abortSignal.addEventListener("abort", () => resolve()));
    for (let earlier = this.#turns.get(offer.channel_id); earlier; earlier = this.#turns.get(offer.channel_id)) {
      earlier.overtaken = true;
      await Promise.race([earlier.finished.promise, cancelled]);
      lifecycle.abortSignal.throwIfAborted();
    }
    if (this.store.hasEnded(offer.event_id)) return;
    const note: TurnNote = {
      eventId: offer.event_id,
      conversation: offer.channel_id,
      agentId: offer.agent_id,
      sessionKey: host.sessionKey(offer),
      projectId: offer.project_id ?? null,
    };
    this.store.beginTurn(note);
    const turn = new Turn(note, false);
    const adoption = Promise.withResolvers<void>();
    let adopted = false;
    const onAdopted = async () => {
      await lifecycle.onAdopted();
      adopted = true;
      adoption.resolve();
    };
    const work = () =>
      host.run(turn, offer, { ...lifecycle, onAdopted }).catch((error: unknown): Outcome => {
        if (!adopted && !turn.ended) throw error;
        if (!turn.ended) this.log.error(`the turn for ${note.eventId} failed: ${describe(error)}`);
        return { kind: "failed", cause: "unknown" };
      });
    const attended = this.#attend(turn, work);
    await Promise.race([adoption.promise, attended]);
    attended.catch((error) => this.log.error(`the turn for ${note.eventId} has no end: ${describe(error)}`));
  }

  async #attend(turn: Turn, work: () => Promise<Outcome>): Promise<void> {
    const { eventId, conversation } = turn.note;
    this.#turns.set(conversation, turn);
    this.#signalWorking(turn);
    const beat = setInterval(() => this.#signalWorking(turn), WORKING_MS).unref();
    try {
      const outcome = await work();
      if (turn.ended) return;
      if (turn.replyQueued) return this.store.endTurn(eventId);
      // A turn that fails while the Gateway stops was cut short, and OpenClaw resumes it at the next start.
      if (outcome.kind === "postponed" || (outcome.kind === "failed" && !this.#running)) return;
      const ending = turn.detached && turn.overtaken ? undefined : turn.ending(outcome);
      this.store.endTurn(eventId, ending);
      if (ending?.type === "turn.silent") this.link.tell(ending);
      else if (ending) void this.#sendEnding(ending);
    } finally {
      clearInterval(beat);
      this.#turns.delete(conversation);
      turn.finished.resolve();
    }
  }

  #signalWorking(turn: Turn): void {
    if (!turn.ended) this.link.tell({ type: "status", event_id: turn.note.eventId, state: "working" });
  }

  /** An ending stays in the store until it has an answer, and goes again with each new connection. */
  async #sendEnding(ending: Frame): Promise<void> {
    const eventId = String(ending.event_id);
    try {
      await this.link.ask(ending).catch((error) => {
        if (!(error instanceof Refusal && error.final)) throw error;
      });
      this.store.endTurn(eventId);
    } catch (error) {
      this.log.warn(`the end of the turn for ${eventId} has not reached the server yet: ${describe(error)}`);
      if (!(error instanceof Refusal) || !this.#running) return;
      setTimeout(() => void this.#sendEnding(ending), ENDING_RETRY_MS).unref();
    }
  }
}
