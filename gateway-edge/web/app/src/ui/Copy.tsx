import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import { attempt } from "./toast";

// The clipboard is missing on a page without HTTPS, which this turns into a rejection.
export const copy = async (text: string) => navigator.clipboard.writeText(text);

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      className={className}
      onClick={() => attempt(copy(text).then(() => setCopied(true)))}
      onBlur={() => setCopied(false)}
    />
  );
}

/** A command, link or secret to take elsewhere. */
export function CopyBlock({ text, what }: { text: string; what: string }) {
  return (
    <div className="flex items-start gap-1 rounded-lg border bg-sunken p-1.5 pl-3">
      <pre className="min-w-0 flex-1 py-1 text-[0.8125rem] leading-5 whitespace-pre-wrap wrap-anywhere">{text}</pre>
      <CopyButton key={text} text={text} label={`Copy ${what}`} />
    </div>
  );
}
