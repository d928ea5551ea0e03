import { ArrowUp, Clock, FileText, Paperclip } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type RefObject, useEffect, useId, useRef } from "react";
import type { Conversation } from "@/api/types";
import { isChannel } from "@/data/conversations";
import type { Address } from "@/data/feeds";
import { enqueue } from "@/data/outbox";
import { useWorkspace } from "@/data/workspace";
import { count } from "@/lib/format";
import { isComposing, isSubmit, isTouch } from "@/lib/keys";
import { dialogs } from "@/shell/dialogs";
import { IconButton } from "@/ui/Button";
import { toast, toastError } from "@/ui/toast";
import { useDraft } from "./drafts";
import { MentionList } from "./MentionList";
import { UploadList } from "./UploadList";
import { useMentions } from "./useMentions";
import type { Uploads } from "./useUploads";
import { WakeLine } from "./WakeLine";

const charactersMax = 40_000;

interface Props {
  ref: RefObject<HTMLTextAreaElement | null>;
  address: Address;
  conversation: Conversation;
  placeholder: string;
  uploads: Uploads;
  onSent: () => void;
  onEditLast: () => void;
}

function check(text: string, { list, stored }: Uploads) {
  const excess = [...text].length - charactersMax;
  if (excess > 0)
    throw new Error(`This message is ${count(excess, "character")} too long. Shorten it, or attach it as a file`);
  if (list.some(({ problem }) => problem)) throw new Error("Remove the file that couldn’t be uploaded first");
  if (stored.length < list.length) throw new Error("A file is still being uploaded");
}

export function Composer({ ref: input, address, conversation, placeholder, uploads, onSent, onEditLast }: Props) {
  const [text, setText] = useDraft(address);
  const mentions = useMentions(conversation, text, input);
  const picker = useRef<HTMLInputElement>(null);
  const listId = useId();
  const empty = text.trim() === "" && uploads.list.length === 0;
  const completing = mentions.candidates.length > 0;
  const { isAdmin } = useWorkspace();
  const maySchedule = isAdmin && !address.threadId && (isChannel(conversation) || conversation.agentId !== "");

  useEffect(() => {
    const element = input.current;
    element?.setSelectionRange(element.value.length, element.value.length);
    if (!isTouch()) element?.focus();
  }, [input]);

  function send() {
    if (empty) return;
    try {
      check(text.trimEnd(), uploads);
      enqueue(address, text.trimEnd(), uploads.stored);
    } catch (error) {
      return toastError(error);
    }
    setText("");
    uploads.clear();
    onSent();
    input.current?.focus();
  }

  function sendLater() {
    if (uploads.list.length > 0)
      return toast("A message that is sent later can’t have files. Remove them first.", true);
    dialogs.schedule({ draft: { conversation, text, onScheduled: () => setText("") } });
  }

  function pickTemplate() {
    input.current?.focus(); // The dialog gives the focus back to where it was.
    dialogs.template({ onPick: (template) => setText(text.trim() ? `${text.trimEnd()}\n${template}` : template) });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (mentions.takeKey(event)) return event.preventDefault();
    if (maySchedule && event.key === "Enter" && event.altKey) sendLater();
    else if (isSubmit(event)) send();
    else if (event.key === "ArrowUp" && !event.altKey && text === "") onEditLast();
    else return;
    event.preventDefault();
  }

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of copied text beside the text.
    if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    uploads.add([...files]);
  }

  return (
    <>
      <div className="relative rounded-xl border border-edge bg-raised shadow-xs has-[textarea:focus]:border-link/60">
        {completing && (
          <MentionList id={listId} candidates={mentions.candidates} index={mentions.index} onPick={mentions.pick} />
        )}
        <UploadList uploads={uploads} />
        <div className="flex items-end gap-1 p-2">
          <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
          <textarea
            ref={input}
            rows={1}
            dir="auto"
            aria-label={placeholder}
            aria-autocomplete="list"
            aria-controls={completing ? listId : undefined}
            aria-activedescendant={completing ? `${listId}-${mentions.index}` : undefined}
            placeholder={placeholder}
            value={text}
            onChange={({ target }) => {
              setText(target.value);
              mentions.setCaret(target.selectionEnd);
            }}
            onSelect={({ currentTarget }) => mentions.setCaret(currentTarget.selectionEnd)}
            onBlur={() => mentions.setCaret(-1)}
            onKeyDown={onKeyDown}
            onPaste={onPaste}
            className="max-h-[40vh] min-w-0 flex-1 resize-none self-center px-1 py-0.5 text-message outline-none field-sizing-content placeholder:truncate pointer-coarse:text-base"
          />
          <IconButton
            icon={FileText}
            label="Use a template"
            onClick={pickTemplate}
            className={empty ? undefined : "max-sm:hidden"}
          />
          {maySchedule && (
            <IconButton
              icon={Clock}
              label="Send later"
              onClick={sendLater}
              className={empty ? "max-sm:hidden" : undefined}
            />
          )}
          <IconButton
            icon={ArrowUp}
            label="Send"
            disabled={empty}
            onClick={send}
            className="bg-hover enabled:bg-accent enabled:text-white"
          />
        </div>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            uploads.add([...(target.files ?? [])]);
            target.value = "";
            input.current?.focus();
          }}
        />
      </div>
      <WakeLine address={address} conversation={conversation} text={text} />
    </>
  );
}
