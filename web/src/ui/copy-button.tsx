import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./button.tsx";
import { useAction } from "./use-action.ts";

const CONFIRMED_MS = 1500;

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }) {
  const [isCopied, setCopied] = useState(false);
  const [copy] = useAction(async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMED_MS);
  });
  // A page that another machine serves over plain HTTP has no clipboard.
  if (!isSecureContext) return null;
  return <IconButton size="sm" icon={isCopied ? Check : Copy} label={label} className={className} onClick={copy} />;
}
