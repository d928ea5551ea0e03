import { api, shown } from "@/api/client";
import type { GetSelfResponse } from "@/api/types";
import { forget, keysUnder, load, onChangeElsewhere, save } from "@/lib/storage";
import { forgetCache } from "./cache";

// Each change of person loads the page anew, so that nothing of the last one stays in memory.

const enteredKey = "entered";
const personKey = "person";

function restartAt(path: string) {
  forgetCache();
  location.replace(path);
}

/** Trades a token for a cookie that scripts cannot read. */
export async function enter(token: string, path: string) {
  const response = await fetch("/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error("This sign-in is no longer valid");
  save(enteredKey, Date.now());
  restartAt(path);
}

const restartHere = () => restartAt(location.pathname.startsWith("/o/") ? location.pathname : "/");

/** Tabs share the cookie, so a sign-in in one makes the others that person's too. */
export function followOtherTabs(rememberedUserId = "") {
  shown.userId = rememberedUserId;
  onChangeElsewhere(enteredKey, restartHere);
  onChangeElsewhere(personKey, () => shown.userId && shown.userId !== load(personKey) && restartHere());
}

/** Asks whose the cookie is, since single sign-on sets it unseen. For another person there is no answer, but a new page. */
export async function readSelf(): Promise<GetSelfResponse> {
  const self = await api.accounts.getSelf({});
  shown.userId ||= self.userId;
  const changed = shown.userId !== self.userId;
  if (changed) restartHere();
  save(personKey, self.userId);
  return changed ? new Promise(() => {}) : self;
}

let leaving = false;

export const isLeaving = () => leaving;

/** Ends the session with `end`, and leaves no draft or unsent message in this browser. */
export async function leave(userId: string, end: () => Promise<unknown> = () => api.accounts.signOut({})) {
  leaving = true;
  await end().catch((error: unknown) => {
    leaving = false;
    throw error;
  });
  keysUnder(`${userId}/`).forEach(forget);
  restartAt("/signin");
}

/** For a session that ended by itself. Drafts and unsent messages wait for their author's return. */
export function askToSignIn() {
  const next = location.pathname + location.search;
  if (!leaving) restartAt(next === "/" ? "/signin" : `/signin?${new URLSearchParams({ next })}`);
}
