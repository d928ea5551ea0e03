import { type ChangeEvent, useState } from "react";
import { CopyBlock } from "@/ui/Copy";
import { Field } from "@/ui/Field";
import { Segments } from "@/ui/Segments";
import { commandOf, type Details, type Kind, kinds, type Pairing } from "./pairing";

const explanations: Record<Kind, string> = {
  program: "It reads each message from standard input and prints its answer. “cat” just repeats you.",
  model: "Any endpoint that speaks OpenAI’s chat API. If it needs a key, set HOLDFAST_API_KEY first.",
  openclaw:
    "Every agent of that OpenClaw Gateway appears here. If OpenClaw asks for --agent, name any one of them. For a second organization, add --account NAME.",
};

/** Builds the command that connects a Gateway. */
export function Commands({ pairing }: { pairing: Pairing }) {
  const [kind, setKind] = useState<Kind>("program");
  const [details, setDetails] = useState<Details>({
    agent: "Assistant",
    exec: "cat",
    endpoint: "http://127.0.0.1:11434/v1",
    model: "llama3.2",
  });
  const bind = (name: keyof Details) => ({
    value: details[name],
    spellCheck: false,
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setDetails({ ...details, [name]: target.value }),
  });
  return (
    <>
      <div className="space-y-3">
        <h3 className="font-semibold">1. Say what your agent is</h3>
        <Segments label="Kind of agent" options={kinds} value={kind} onChange={setKind} />
        <p className="text-muted wrap-anywhere">{explanations[kind]}</p>
        {kind !== "openclaw" && (
          <div className="grid gap-3 sm:auto-cols-fr sm:grid-flow-col">
            <Field label="Agent’s name" {...bind("agent")} />
            {kind === "program" && <Field label="Program" {...bind("exec")} />}
            {kind === "model" && <Field label="Endpoint" {...bind("endpoint")} />}
            {kind === "model" && <Field label="Model" {...bind("model")} />}
          </div>
        )}
      </div>
      <div className="space-y-3">
        <h3 className="font-semibold">2. Run this where it lives</h3>
        <CopyBlock text={commandOf(kind, pairing, details)} what="the command" />
        {pairing.serverUrl.startsWith("https:") && (
          <p className="text-xs text-muted">
            If this server has a private CA, copy its ca.pem there and{" "}
            {kind === "openclaw" ? "set CURL_CA_BUNDLE and NODE_EXTRA_CA_CERTS to its path" : "add --ca-file ca.pem"}.
          </p>
        )}
      </div>
    </>
  );
}
