// What OpenClaw reads about the plugin before it runs any of its code.

export const CHANNEL = "holdfast";
export const VERSION = "1.0.0";

export const TOOL_NAMES = ["holdfast_log", "holdfast_history", "holdfast_tasks", "holdfast_calendar"] as const;

export const meta = {
  id: CHANNEL,
  label: "Holdfast",
  selectionLabel: "Holdfast (self-hosted)",
  docsPath: "/channels/holdfast",
  blurb: "Team chat for people and their agents.",
  markdownCapable: true,
};

export const setupFields = {
  server: { kind: "string", cli: { flags: "--server <url>", description: "The Holdfast server's address" } },
  setupCode: {
    kind: "string",
    sensitive: true,
    cli: { flags: "--setup-code <code>", description: "The setup code from Holdfast" },
  },
} as const;

const text = { type: "string", minLength: 1 };

export const configSchema = {
  schema: {
    type: "object",
    additionalProperties: false,
    properties: {
      enabled: { type: "boolean" },
      shareMachineStats: { type: "boolean" },
      defaultAccount: text,
      accounts: {
        type: "object",
        additionalProperties: {
          type: "object",
          additionalProperties: false,
          properties: {
            enabled: { type: "boolean" },
            name: text,
            server: text,
            token: text,
            connectorId: text,
            organizationId: text,
          },
        },
      },
    },
  },
  uiHints: { "accounts.*.token": { label: "Credential", sensitive: true } },
};

export const manifest = {
  id: CHANNEL,
  name: meta.label,
  description: meta.blurb,
  channels: [CHANNEL],
  configSchema: { type: "object", additionalProperties: false, properties: {} },
  channelConfigs: { [CHANNEL]: configSchema },
  contracts: { tools: TOOL_NAMES },
  // A Gateway with a tool profile hides every tool that does not name it.
  toolMetadata: Object.fromEntries(TOOL_NAMES.map((name) => [name, { profiles: ["coding", "messaging"] }])),
};

const OPENCLAW_FLOOR = ">=2026.9.6";

export const packageJson = {
  name: "holdfast-openclaw",
  version: VERSION,
  description: meta.blurb,
  type: "module",
  peerDependencies: { openclaw: OPENCLAW_FLOOR },
  peerDependenciesMeta: { openclaw: { optional: true } },
  openclaw: {
    extensions: ["./dist/index.js"],
    setupEntry: "./dist/setup-entry.js",
    compat: { pluginApi: OPENCLAW_FLOOR },
    setupFeatures: { configPromotion: "preserve-root" },
    channel: { ...meta, setup: { fields: Object.entries(setupFields).map(([key, field]) => ({ key, ...field })) } },
  },
};
