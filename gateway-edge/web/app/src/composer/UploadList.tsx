import clsx from "clsx";
import { CircleAlert, FileText, X } from "lucide-react";
import { useCallback } from "react";
import { isPicture } from "@/chat/Attachments";

import { formatBytes } from "@/lib/format";
import { IconButton } from "@/ui/Button";
import type { Upload, Uploads } from "./useUploads";

export function UploadList({ uploads }: { uploads: Uploads }) {
  if (uploads.list.length === 0) return null;
  return (
    <ul aria-label="Attached files" className="flex max-h-40 flex-wrap gap-2 overflow-y-auto p-2 pb-0">
      {uploads.list.map((item) => (
        <li
          key={item.key}
          className={clsx(
            "flex w-60 max-w-full items-center gap-2 rounded-lg border p-1.5",
            item.problem && "border-danger/50",
          )}
        >
          <Thumbnail {...item} />
          <div className="min-w-0 flex-1 text-xs">
            <bdi className="block truncate font-medium">{item.name}</bdi>
            <Status {...item} />
          </div>
          <IconButton icon={X} label={`Remove ${item.name}`} onClick={() => uploads.remove(item)} />
        </li>
      ))}
    </ul>
  );
}

function Preview({ source }: { source: File }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      image.src = URL.createObjectURL(source);
      return () => URL.revokeObjectURL(image.src);
    },
    [source],
  );
  return <img ref={show} alt="" className="size-9 rounded-md object-cover" />;
}

function Thumbnail({ source, stored, problem }: Upload) {
  if (source && stored && isPicture(stored)) return <Preview source={source} />;
  return (
    <span className="grid size-9 shrink-0 place-items-center rounded-md bg-hover text-muted">
      {problem ? <CircleAlert className="text-danger" /> : <FileText />}
    </span>
  );
}

function Status({ name, stored, problem, progress }: Upload) {
  if (stored) return <p className="text-muted">{formatBytes(Number(stored.size))}</p>;
  if (problem) {
    return (
      <p role="alert" className="text-danger">
        {problem}
      </p>
    );
  }
  return (
    <div
      role="progressbar"
      aria-label={`Uploading ${name}`}
      aria-valuenow={Math.round(progress * 100)}
      className="my-1.5 h-1 rounded-full bg-active"
    >
      <div className="h-full rounded-full bg-link transition-[width]" style={{ width: `${progress * 100}%` }} />
    </div>
  );
}
