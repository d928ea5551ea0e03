import { create } from "zustand";
import { explain } from "@/api/errors";
import { upload } from "@/api/files";
import type { File as StoredFile } from "@/api/types";
import { cache } from "@/data/cache";
import type { Address } from "@/data/feeds";
import { serverQuery } from "@/data/queries";
import { useWorkspace } from "@/data/workspace";
import { formatBytes } from "@/lib/format";
import { load } from "@/lib/storage";
import { toast } from "@/ui/toast";
import { draftKey, saveDraft } from "./drafts";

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

// By draft. They are kept apart from any component, so that an upload goes on while the person is elsewhere.
const useLists = create<Record<string, Upload[]>>(() => ({}));
let serial = 0;

const storedOf = (list: Upload[]) => list.flatMap(({ stored }) => stored ?? []);

function restore(draft: string): Upload[] {
  return (load<StoredFile[]>(draft) ?? []).map((stored) => ({
    key: stored.id,
    name: stored.name,
    progress: 1,
    stored,
  }));
}

function change(draft: string, changed: (list: Upload[]) => Upload[]) {
  const list = changed(useLists.getState()[draft] ?? restore(draft));
  useLists.setState({ [draft]: list });
  saveDraft(draft, storedOf(list));
}

async function start(draft: string, address: Address, file: File) {
  const key = String(serial++);
  const stop = new AbortController();
  const update = (news: Partial<Upload>) =>
    change(draft, (list) => list.map((item) => (item.key === key ? { ...item, ...news } : item)));
  change(draft, (list) => [...list, { key, name: file.name, progress: 0, source: file, stop }]);
  try {
    const bytesMax = Number((await cache.fetchQuery(serverQuery)).fileBytesMax);
    if (file.size > bytesMax) throw new Error(`A file can be up to ${formatBytes(bytesMax)}`);
    update({
      stored: await upload(file, { ...address, signal: stop.signal, onProgress: (progress) => update({ progress }) }),
    });
  } catch (error) {
    update({ problem: explain(error) });
  }
}

/** The files of the message that is being written. Each is uploaded as soon as it is added. */
export function useUploads(address: Address) {
  const draft = draftKey(useWorkspace().userId, address, "files");
  const list = useLists((lists) => lists[draft]) ?? restore(draft);
  return {
    list,
    stored: storedOf(list),
    add(files: File[]) {
      const room = filesMax - list.length;
      if (files.length > room) toast(`A message can have up to ${filesMax} files.`, true);
      for (const file of files.slice(0, room)) void start(draft, address, file);
    },
    remove(item: Upload) {
      item.stop?.abort();
      change(draft, (all) => all.filter(({ key }) => key !== item.key));
    },
    clear: () => change(draft, () => []),
  };
}
