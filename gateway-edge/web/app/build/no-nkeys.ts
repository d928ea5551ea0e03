// Takes the place of @nats-io/nkeys, 13 KB of signing code for a kind of sign-in that the app never uses.
export {};
