import { Download, FileText } from "lucide-react";
import { fileUrl } from "@/api/files";
import type { File } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { formatBytes } from "@/lib/format";
import { Dialog, openDialog } from "@/ui/Dialog";

const previewPx = { width: 380, height: 260 };

export const isPicture = ({ width, height }: File) => width > 0 && height > 0;

export function Attachments({ files }: { files: File[] }) {
  const { organizationId } = useWorkspace();
  if (files.length === 0) return null;
  return (
    <div className="my-1 flex flex-wrap items-start gap-2">
      {files.map((file) => {
        const Shown = isPicture(file) ? Picture : Document;
        return <Shown key={file.id} file={file} url={fileUrl(organizationId, file.id)} />;
      })}
    </div>
  );
}

interface Props {
  file: File;
  url: string;
}

function Picture({ file, url }: Props) {
  // Its room is kept from the start, so that the list does not move when it loads.
  const scale = Math.min(1, previewPx.width / file.width, previewPx.height / file.height);
  const size = {
    width: Math.max(32, file.width * scale),
    aspectRatio: file.width / file.height,
    maxHeight: previewPx.height,
  };
  return (
    <button
      type="button"
      className="max-w-full cursor-zoom-in overflow-hidden rounded-lg border bg-sunken"
      onClick={() => openDialog(<Viewer file={file} url={url} />)}
    >
      <img src={url} alt={file.name} loading="lazy" style={size} className="min-h-8 max-w-full object-contain" />
    </button>
  );
}

function Viewer({ file, url }: Props) {
  return (
    <Dialog wide title={file.name} description={`${file.width} × ${file.height} · ${formatBytes(Number(file.size))}`}>
      <img src={url} alt={file.name} className="mx-auto max-h-[55vh] rounded-lg" />
      <p className="flex justify-end gap-4">
        <a href={url} target="_blank" rel="noopener" className="link">
          Open at full size
        </a>
        <a href={url} download={file.name} className="link">
          Download
        </a>
      </p>
    </Dialog>
  );
}

function Document({ file, url }: Props) {
  return (
    <a
      href={url}
      download={file.name}
      className="flex w-72 max-w-full items-center gap-3 rounded-lg border bg-surface p-2 pr-3 hover:border-edge"
    >
      <span className="grid size-9 shrink-0 place-items-center rounded-md bg-accent-soft text-link">
        <FileText />
      </span>
      <span className="min-w-0 flex-1">
        <bdi className="block truncate font-medium">{file.name}</bdi>
        <span className="text-xs text-muted">{formatBytes(Number(file.size))}</span>
      </span>
      <Download className="text-muted" />
    </a>
  );
}
