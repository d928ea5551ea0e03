import { defineSetupPluginEntry } from "openclaw/plugin-sdk/channel-core";
import { base } from "./base.ts";

export default defineSetupPluginEntry(base);
