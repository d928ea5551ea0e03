// Starts an account inside the Gateway.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { listAgentIds, resolveAgentConfig } from "openclaw/plugin-sdk/agent-scope-runtime";
import type { ChannelGatewayContext } from "openclaw/plugin-sdk/channel-contract";
import type { OpenClawConfig, PluginRuntime } from "openclaw/plugin-sdk/core";
import { Account } from "./account.ts";
import { type ResolvedAccount, settings } from "./config.ts";
import { dispatch } from "./dispatch.ts";
import { serverAddress } from "./http.ts";
import type { Agent } from "./link.ts";
import { Machine, readMachine } from "./machine.ts";
import { CHANNEL } from "./manifest.ts";
import { chatKindOf, sessionKey } from "./privacy.ts";
import { readSession, reportSession, watchDetached } from "./session.ts";
import { shared } from "./shared.ts";
import { Store } from "./store.ts";
import type { Turn } from "./turn.ts";

function listAgents(cfg: OpenClawConfig): Agent[] {
  return listAgentIds(cfg)
    .toSorted()
    .map((id) => {
      const agent = resolveAgentConfig(cfg, id);
      return { id, name: agent?.identity?.name?.trim() || agent?.name?.trim() || id };
    });
}

export async function startAccount(runtime: PluginRuntime, context: ChannelGatewayContext<ResolvedAccount>) {
  const { accountId, abortSignal, log = runtime.logging.getChildLogger({ channel: CHANNEL }) } = context;
  const saved = context.account.credential;
  if (!saved) throw new Error(`The Holdfast account "${accountId}" is not paired.`);
  const credential = { ...saved, server: serverAddress(saved.server) }; // The file can be edited by hand.
  const stateFolder = runtime.state.resolveStateDir();
  const current = () => runtime.config.current() as OpenClawConfig;

  let known = shared.accounts.get(accountId);
  if (known?.credential.connectorId !== credential.connectorId) {
    // Named by the Gateway's id alone, so that a server can move without any message being answered twice.
    const name = createHash("sha256").update(credential.connectorId).digest("hex").slice(0, 32);
    known = new Account(accountId, new Store(join(stateFolder, CHANNEL, name), accountId), credential, log);
    shared.accounts.set(accountId, known);
  }
  const account = known;

  shared.machine ??= new Machine();
  const measures = settings(context.cfg).shareMachineStats !== false && process.platform !== "win32";
  const machine = measures ? shared.machine : undefined;
  machine?.watch(() => readMachine(stateFolder), abortSignal);

  const watch = async (turn: Turn) => {
    turn.detached = true;
    const read = () => readSession(current(), turn.note);
    const outcome = await watchDetached(turn, read, abortSignal);
    if (outcome.kind === "done") reportSession(account.link, turn.note, read(), !turn.stop.signal.aborted);
    return outcome;
  };

  await account.serve(
    {
      credential,
      log,
      openclawVersion: runtime.version,
      agents: () => listAgents(current()),
      machine: () => machine?.report(listAgentIds(current())),
      onState: (fault) => {
        if (!fault) log.info(`connected to ${credential.server}`);
        // "Not connected" would make OpenClaw restart an account that is already reconnecting.
        context.setStatus({ accountId, connected: fault ? undefined : true, lastError: fault ?? null });
      },
      sessionKey: (offer) => sessionKey(accountId, offer.agent_id, chatKindOf(offer), offer.channel_id),
      run: async (turn, offer, lifecycle) => {
        const loadWarning = () => (account.link.loadProtection ? machine?.warning(offer.agent_id) : undefined);
        const outcome = await dispatch({ runtime, cfg: current(), account, turn, offer, lifecycle, loadWarning });
        return outcome.kind === "postponed" ? watch(turn) : outcome;
      },
      watch,
    },
    abortSignal,
  );
}
