import { forgetCache } from "@/data/cache";
import { Field } from "@/ui/Field";

// Not type="email": browsers refuse addresses in other scripts, which the server takes.
export function EmailField({ autoFocus }: { autoFocus?: boolean }) {
  return (
    <Field
      label="E-mail address"
      name="email"
      inputMode="email"
      autoComplete="username"
      autoCapitalize="none"
      spellCheck={false}
      autoFocus={autoFocus}
    />
  );
}

export function NewPasswordField({
  label = "Password",
  hint = "At least 8 characters.",
}: {
  label?: string;
  hint?: string;
}) {
  return <Field label={label} hint={hint} name="password" type="password" minLength={8} autoComplete="new-password" />;
}

export function SingleSignOn({ name, query }: { name: string; query: Record<string, string> }) {
  if (!name) return null;
  return (
    <>
      <a
        href={`/sso/start?${new URLSearchParams(query)}`}
        referrerPolicy="same-origin" // The server takes an invitation only from the page that shows it.
        onClick={forgetCache}
        className="button h-10 w-full border border-edge hover:bg-sunken"
      >
        Continue with {name}
      </a>
      <p className="flex items-center gap-3 text-xs text-muted before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
        or
      </p>
    </>
  );
}
