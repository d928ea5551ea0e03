import { type DragEvent, useState } from "react";

export function useFileDrop(onFiles: ((files: File[]) => void) | undefined) {
  const [hovering, setHovering] = useState(false);
  const carriesFiles = (event: DragEvent) => event.dataTransfer.types.includes("Files");
  const handlers = {
    onDragOver(event: DragEvent) {
      if (!onFiles || !carriesFiles(event)) return;
      event.preventDefault();
      setHovering(true);
    },
    onDragLeave(event: DragEvent) {
      if (!event.currentTarget.contains(event.relatedTarget as Node | null)) setHovering(false);
    },
    onDrop(event: DragEvent) {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      setHovering(false);
      onFiles?.([...event.dataTransfer.files]);
    },
  };
  return { hovering, handlers };
}
