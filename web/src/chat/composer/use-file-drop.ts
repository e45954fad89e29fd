import { useEffect, useEffectEvent, useState } from "react";

/** Takes files that are dropped anywhere on the page, which the browser would otherwise open in its place. */
export function useFileDrop(onFiles: (files: File[]) => void): { isDragging: boolean } {
  const [isDragging, setDragging] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return { isDragging };
}
