import { create } from "zustand";
import { explain } from "@/api/errors";
import { upload } from "@/api/files";
import type { File as StoredFile } from "@/api/types";
import { cache } from "@/data/cache";
import type { Address } from "@/data/feeds";
import { serverQuery } from "@/data/queries";
import { useWorkspace } from "@/data/workspace";
import { formatBytes } from "@/lib/format";
import { toast } from "@/ui/toast";
import { draftKey, readDraft, saveDraft, useDraftPart } from "./drafts";

const filesMax = 10;

export interface Upload {
  key: string;
  name: string;
  /** From 0 to 1. */
  progress: number;
  /** Its bytes, unless the page has been loaded anew since. The server serves no file before it is sent. */
  source?: File;
  stored?: StoredFile;
  problem?: string;
  stop?: AbortController;
}

export type Uploads = ReturnType<typeof useUploads>;

/** What every tab knows of an upload, also after a reload. */
type Saved = Pick<Upload, "key" | "name" | "stored">;

// What only the tab that uploads knows. It is kept apart from any component, so that an upload goes on while the
// person is elsewhere.
const useOwn = create<Record<string, Partial<Upload> | undefined>>(() => ({}));

const unfinished = "This upload hasn’t finished. If its page was reloaded or closed, attach the file again.";

function change(draft: string, changed: (list: Saved[]) => Saved[]) {
  saveDraft(draft, changed(readDraft<Saved[]>(draft) ?? []));
}

function drop(draft: string, items: Upload[]) {
  change(draft, (list) => list.filter(({ key }) => !items.some((item) => item.key === key)));
  for (const { key, stop } of items) {
    stop?.abort();
    useOwn.setState({ [key]: undefined });
  }
}

async function start(draft: string, address: Address, file: File) {
  const key = crypto.getRandomValues(new BigUint64Array(1)).join();
  const stop = new AbortController();
  const update = (news: Partial<Upload>) => useOwn.setState((own) => ({ [key]: own[key] && { ...own[key], ...news } }));
  useOwn.setState({ [key]: { source: file, stop } });
  change(draft, (list) => [...list, { key, name: file.name }]);
  try {
    const bytesMax = Number((await cache.fetchQuery(serverQuery)).fileBytesMax);
    if (file.size > bytesMax) throw new Error(`A file can be up to ${formatBytes(bytesMax)}`);
    const stored = await upload(file, {
      ...address,
      signal: stop.signal,
      onProgress: (progress) => update({ progress }),
    });
    change(draft, (list) => list.map((item) => (item.key === key ? { ...item, stored } : item)));
  } catch (error) {
    update({ problem: explain(error) });
  }
}

/** The files of the message that is being written. Each is uploaded as soon as it is added. */
export function useUploads(address: Address) {
  const draft = draftKey(useWorkspace().userId, address, "files");
  const own = useOwn();
  const list = (useDraftPart<Saved[]>(draft) ?? []).map(
    (saved): Upload => ({
      ...saved,
      progress: 0,
      ...(own[saved.key] ?? (saved.stored ? {} : { problem: unfinished })),
    }),
  );
  return {
    list,
    stored: list.flatMap(({ stored }) => stored ?? []),
    add(files: File[]) {
      const room = filesMax - list.length;
      if (files.length > room) toast(`A message can have up to ${filesMax} files.`, true);
      for (const file of files.slice(0, room)) void start(draft, address, file);
    },
    remove: (item: Upload) => drop(draft, [item]),
    clear: () => drop(draft, list),
  };
}
