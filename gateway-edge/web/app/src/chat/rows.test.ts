import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { MessageKind, MessageSchema } from "@/api/types";
import { toRows } from "./rows";

type Given = [authorId: string, time: string, more?: Omit<MessageInitShape<typeof MessageSchema>, "$typeName">];

function rowsOf(given: Given[], unreadAfter?: bigint) {
  const messages = given.map(([authorId, time, more], index) => ({
    ...create(MessageSchema, { kind: MessageKind.PERSON, ...more } as MessageInitShape<typeof MessageSchema>),
    id: `m${index}`,
    authorId,
    sequence: BigInt(index),
    createdAt: timestampFromDate(new Date(`2027-03-${time}`)),
  }));
  return toRows(messages, "me", unreadAfter);
}

test("a run of one author ends after five minutes, at midnight and at another author", () => {
  const rows = rowsOf([
    ["a", "01T23:48:00"],
    ["a", "01T23:52:59"],
    ["a", "01T23:57:59"],
    ["a", "02T00:00:00"],
    ["b", "02T00:00:01"],
  ]);
  expect(rows.map(({ continues }) => continues)).toEqual([false, true, false, false, false]);
  expect(rows.map(({ startsDay }) => startsDay)).toEqual([true, false, false, true, false]);
});

test("the parts of a reply are one row, also around another message", () => {
  const rows = rowsOf([
    ["ada", "01T10:00", { text: "one", firstPartId: "m0" }],
    ["b", "01T10:00", { text: "hi" }],
    ["ada", "01T10:00", { text: "two", firstPartId: "m0" }],
  ]);
  expect(rows.map(({ message, ids }) => [message.text, ids])).toEqual([
    ["one\n\ntwo", ["m0", "m2"]],
    ["hi", ["m1"]],
  ]);
});

test("the unread line stands before the first new message by someone else", () => {
  const rows = rowsOf(
    [
      ["a", "01T10:00"],
      ["me", "01T10:00"],
      ["a", "01T10:00"],
      ["a", "01T10:00"],
    ],
    0n,
  );
  expect(rows.map(({ startsUnread }) => startsUnread)).toEqual([false, false, true, false]);
});

test("a reply names its question only if another came between", () => {
  const reply = (replyToMessageId: string): Given => ["ada", "01T10:00", { kind: MessageKind.REPLY, replyToMessageId }];
  const rows = rowsOf([["a", "01T10:00"], reply("m0"), ["b", "01T10:00"], reply("m0"), reply("m0")]);
  expect(rows.map(({ question }) => question?.id)).toEqual([undefined, undefined, undefined, "m0", undefined]);
});
