import { useEffect, useEffectEvent, useState } from "react";
import { explain } from "@/api/errors";
import { upload } from "@/api/files";
import type { File as StoredFile } from "@/api/types";
import { cache } from "@/data/cache";
import type { Address } from "@/data/feeds";
import { serverQuery } from "@/data/queries";
import { formatBytes } from "@/lib/format";
import { toast } from "@/ui/toast";
import { useDraft } from "./drafts";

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

let serial = 0;

/** The files of the message that is being written. Each is uploaded as soon as it is added. */
export function useUploads(address: Address) {
  const [kept, keep] = useDraft<StoredFile[]>(address, "files", []);
  const [list, setList] = useState<Upload[]>(() =>
    kept.map((stored) => ({ key: stored.id, name: stored.name, progress: 1, stored })),
  );
  const stored = list.flatMap((item) => item.stored ?? []);

  const keepStored = useEffectEvent((length: number) => length !== kept.length && keep(stored));
  useEffect(() => void keepStored(stored.length), [stored.length]);

  async function start(file: File) {
    const key = String(serial++);
    const stop = new AbortController();
    const update = (change: Partial<Upload>) =>
      setList((all) => all.map((item) => (item.key === key ? { ...item, ...change } : item)));
    setList((all) => [...all, { key, name: file.name, progress: 0, source: file, stop }]);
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

  return {
    list,
    stored,
    add(files: File[]) {
      const room = filesMax - list.length;
      if (files.length > room) toast(`A message can have up to ${filesMax} files.`, true);
      for (const file of files.slice(0, room)) void start(file);
    },
    remove(item: Upload) {
      item.stop?.abort();
      setList((all) => all.filter(({ key }) => key !== item.key));
    },
    clear: () => setList([]),
  };
}
