// Loaded into every OpenClaw process, so that it sends no query for a name even without a network namespace.

const dns = require("node:dns");
const { syncBuiltinESMExports } = require("node:module");

const isLocal = (name) => name === "localhost" || name === "::1" || /^127(\.\d+){3}$/.test(name);
const notFound = (name) => Object.assign(new Error(`the tests look up no names (${name})`), { code: "ENOTFOUND" });

dns.lookup = new Proxy(dns.lookup, {
  apply: (lookup, self, args) =>
    isLocal(args[0]) ? lookup.apply(self, args) : process.nextTick(args.at(-1), notFound(args[0])),
});
dns.promises.lookup = new Proxy(dns.promises.lookup, {
  apply: (lookup, self, args) => (isLocal(args[0]) ? lookup.apply(self, args) : Promise.reject(notFound(args[0]))),
});
syncBuiltinESMExports();
